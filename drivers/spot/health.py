"""What the robot's state says of whether it may be driven."""

import math
from typing import Any

import numpy as np
from bosdyn.api import estop_pb2
from bosdyn.api.robot_state_pb2 import BehaviorFault, EStopState, ManipulatorState, PowerState, SystemFault

from drivers.interface import Check, Fault, FaultKind
from drivers.spot.body import Body
from drivers.spot.reading import Reading
from planner.model.pose import Array, separation

MODEL = (0.015, 0.05)
"""Metres and radians by which the model's wrist may differ from the robot's."""
STANCE = (0.03, 0.05)
"""And by which the body may be higher or lower than the model's, or tilted."""
CAUSES = {
    BehaviorFault.CAUSE_FALL: "a fall",
    BehaviorFault.CAUSE_HARDWARE: "a hardware failure",
    BehaviorFault.CAUSE_LEASE_TIMEOUT: "a lease that timed out",
    BehaviorFault.CAUSE_COMMAND_FAILURE: "a command that failed",
}


def trouble(reading: Reading) -> Fault | None:
    """What halts a run, whether or not the robot is moving."""
    state = reading.state
    for stop in state.estop_states:
        if stop.state == EStopState.STATE_ESTOPPED:
            why = f": {stop.state_description.rstrip('.')}" if stop.state_description else ""
            return Fault(FaultKind.ESTOP, f"Spot's e-stop '{stop.name}' is engaged{why}.")
    for fault in state.behavior_fault_state.faults:
        mend = (
            "Clear it once the robot is safe."
            if fault.status == fault.STATUS_CLEARABLE
            else "It cannot be cleared now."
        )
        return Fault(FaultKind.HARDWARE, f"Spot has a fault from {CAUSES.get(fault.cause, 'an unknown cause')}. {mend}")
    if critical := _system_faults(reading, SystemFault.SEVERITY_CRITICAL):
        return Fault(FaultKind.HARDWARE, f"Spot has a critical fault: {critical}.")
    return None


def unready(reading: Reading) -> str:
    """Why the robot is in no posture to take a motion, if it is not."""
    power = reading.state.power_state
    if reading.powered:
        return "" if reading.standing else "Spot is not standing."
    if power.shore_power_state == PowerState.SHORE_POWER_STATE_ON:
        return "Spot is on shore power, so its motors are off."
    return f"Spot's motors are off. {power.motor_power_error_message}".strip()


def posture(reading: Reading, body: Body) -> Check:
    if why := unready(reading):
        return Check("Posture", False, f"{why} Stand it up from here, or with the tablet.")
    height = reading.fixed_tform_body[2, 3] - reading.floor
    tilt = math.acos(np.clip(reading.fixed_tform_body[2, 2], -1, 1))
    if abs(height - body.height) > STANCE[0] or tilt > STANCE[1]:
        found = f"The body is {height:.2f} m high and tilted {math.degrees(tilt):.0f}°"
        return Check("Posture", None, f"{found}; plans take it as level at {body.height:.2f} m.")
    if reading.state.manipulator_state.stow_state == ManipulatorState.STOWSTATE_STOWED:
        return Check("Posture", None, "The arm is stowed, which a plan may take for a collision. Unstow it first.")
    return Check("Posture", True, "Standing")


def estop(status: Any) -> Check:
    """Of an `EstopSystemStatus`."""
    holders = ", ".join(f"'{it.endpoint.name}'" for it in status.endpoints)
    if status.stop_level != estop_pb2.ESTOP_LEVEL_NONE:
        return Check("E-stop", False, f"Engaged; held by {holders or 'nobody'}. {status.stop_level_details}".strip())
    if not holders:
        return Check("E-stop", None, "No tablet or other client holds a software e-stop. Have a way to cut power.")
    return Check("E-stop", True, f"Held by {holders}")


def battery(reading: Reading, least: float) -> Check:
    power = reading.state.power_state
    if not power.HasField("locomotion_charge_percentage"):
        return Check("Battery", None, "Spot does not report its charge.")
    charge, minutes = power.locomotion_charge_percentage.value, power.locomotion_estimated_runtime.seconds // 60
    if charge < least:
        return Check("Battery", False, f"{charge:.0f}%, below the {least:g}% that a step needs")
    return Check("Battery", True, f"{charge:.0f}%" + (f", about {minutes} min" if minutes else ""))


def warnings(reading: Reading) -> Check:
    found = _system_faults(reading, SystemFault.SEVERITY_WARN)
    return Check("Warnings", None if found else True, found or "None")


def model(reading: Reading, body: Body, q: Array) -> Check:
    metres, radians = separation(body.body_tform_wrist(q), reading.body_tform_wrist)
    off = f"The model's wrist is {metres * 1000:.0f} mm and {math.degrees(radians):.0f}° from the robot's"
    return Check("Model", bool(metres <= MODEL[0] and radians <= MODEL[1]), off)


def _system_faults(reading: Reading, severity: int) -> str:
    faults = reading.state.system_fault_state.faults
    return "; ".join(f"{it.name}: {it.error_message.rstrip('.')}" for it in faults if it.severity == severity)
