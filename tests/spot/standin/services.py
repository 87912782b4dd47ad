"""The robot's gRPC services. A method here is named as its RPC is, and fills in the response."""

import importlib
import time
import uuid

import grpc
import numpy as np
from bosdyn.api import estop_pb2, power_pb2
from bosdyn.api.basic_command_pb2 import RobotCommandFeedbackStatus as Status
from google.protobuf import message_factory

from planner.model.pose import apply, invert
from tests.spot.standin import PASSWORD, TABLET, USER, senses
from tests.spot.standin.doorway import Doorway
from tests.spot.standin.limbs import Invalid, seconds

SERVICES = {
    "robot-id": "robot_id",
    "auth": "auth",
    "directory": "directory",
    "time-sync": "time_sync",
    "lease": "lease",
    "estop": "estop",
    "keepalive": "keepalive.keepalive",
    "power": "power",
    "robot-state": "robot_state",
    "robot-command": "robot_command",
    "manipulation": "manipulation_api",
    "door": "spot.door",
    "world-objects": "world_object",
}
PUBLIC = ("GetRobotId", "GetAuthToken")
CHATTER = ("GetRobotState", "ListWorldObjects", "RobotCommand", "RobotCommandFeedback", "RetainLease", "CheckIn")


def _described(name):
    module = importlib.import_module(f"bosdyn.api.{SERVICES[name]}_service_pb2")
    return next(iter(module.DESCRIPTOR.services_by_name.values()))


class Services:
    def __init__(self, spot, lock):
        self.spot, self.lock = spot, lock

    def handlers(self):
        for service in map(_described, SERVICES):
            methods = {it.name: self._handler(it) for it in service.methods if hasattr(self, it.name)}
            yield grpc.method_handlers_generic_handler(service.full_name, methods)

    def _handler(self, method):
        asked, answered = map(message_factory.GetMessageClass, (method.input_type, method.output_type))

        def handle(request, context):
            response, token = answered(), dict(context.invocation_metadata()).get("authorization", "")
            response.header.request_received_timestamp.FromNanoseconds(round(self.spot.clock() * 1e9))
            if self.spot.offline:
                context.abort(grpc.StatusCode.UNAVAILABLE, "The network is down")
            if method.name not in PUBLIC and token.removeprefix("Bearer ") not in self.spot.tokens:
                context.abort(grpc.StatusCode.UNAUTHENTICATED, "No valid token")
            if method.name == "RobotCommand":
                time.sleep(self.spot.delay)
            response.header.request_header.CopyFrom(request.header)
            response.header.error.code = response.header.error.CODE_OK
            with self.lock:
                self.spot.catch_up()
                if method.name not in CHATTER:
                    self.spot.note(method.name)
                try:
                    getattr(self, method.name)(self.spot, request, response)
                except Invalid as invalid:
                    self.spot.note(f"invalid: {invalid}")
                    response.header.error.code = response.header.error.CODE_INVALID_REQUEST
                    response.header.error.message = str(invalid)
            response.header.response_timestamp.FromNanoseconds(round(self.spot.clock() * 1e9))
            return response

        return grpc.unary_unary_rpc_method_handler(handle, asked.FromString, answered.SerializeToString)

    def _leased(self, spot, request, response, *resources, **how):
        response.lease_use_result.CopyFrom(spot.leases.use(request.lease, *resources, **how))
        return response.lease_use_result.status == response.lease_use_result.STATUS_OK

    def GetRobotId(self, spot, request, response):
        response.robot_id.serial_number, response.robot_id.nickname = "spot-00000001", "stand-in"

    def GetAuthToken(self, spot, request, response):
        response.status = response.STATUS_INVALID_LOGIN
        if (request.username, request.password) == (USER, PASSWORD) or request.token in spot.tokens:
            response.status, response.token = response.STATUS_OK, f"token-{uuid.uuid4().hex}"
            spot.tokens.add(response.token)

    def ListServiceEntries(self, spot, request, response):
        for name in SERVICES:
            response.service_entries.add(name=name, type=_described(name).full_name, authority="api.spot.robot")

    def TimeSyncUpdate(self, spot, request, response):
        name = response.clock_identifier = request.clock_identifier or f"{spot.clock_id}-{len(spot.trips)}"
        trips = spot.trips.setdefault(name, [])
        if request.HasField("previous_round_trip"):
            trip = request.previous_round_trip
            there, back = (
                seconds(trip.server_rx) - seconds(trip.client_tx),
                seconds(trip.client_rx) - seconds(trip.server_tx),
            )
            trips.append((there + back, (there - back) / 2))
        response.state.status = (
            response.state.STATUS_OK if len(trips) >= 5 else response.state.STATUS_MORE_SAMPLES_NEEDED
        )
        if trips:
            best = response.state.best_estimate
            best.round_trip_time.FromNanoseconds(round(min(trips)[0] * 1e9))
            best.clock_skew.FromNanoseconds(round(min(trips)[1] * 1e9))

    def AcquireLease(self, spot, request, response):
        if spot.leases.owner and not spot.leases.stale:
            response.status, response.lease_owner.client_name = (
                response.STATUS_RESOURCE_ALREADY_CLAIMED,
                spot.leases.owner,
            )
        else:
            self.TakeLease(spot, request, response)

    def TakeLease(self, spot, request, response):
        spot.tablet = False
        response.lease.CopyFrom(spot.leases.grant(request.header.client_name))
        response.status, response.lease_owner.client_name = response.STATUS_OK, spot.leases.owner

    def RetainLease(self, spot, request, response):
        if self._leased(spot, request, response, commanding=False):
            spot.leases.retained = time.monotonic()

    def ReturnLease(self, spot, request, response):
        response.status = response.STATUS_NOT_ACTIVE_LEASE
        if spot.leases.active(request.lease):
            spot.leases.grant("")
            response.status = response.STATUS_OK

    def ListLeases(self, spot, request, response):
        listed = response.resources.add(resource="body", lease=spot.leases.lease())
        listed.lease_owner.client_name = spot.leases.owner

    def GetEstopSystemStatus(self, spot, request, response):
        response.status.stop_level = estop_pb2.ESTOP_LEVEL_CUT if spot.estopped else estop_pb2.ESTOP_LEVEL_NONE
        if spot.estop_held:
            response.status.endpoints.add(stop_level=response.status.stop_level).endpoint.name = TABLET

    def ModifyPolicy(self, spot, request, response):
        leases = spot.leases
        if spot.before_5_2 and any(action.HasField("halt_robot") for action in request.to_add.actions):
            raise Invalid("The policy has unknown fields")
        if set(request.policy_ids_to_remove) - set(leases.policies):
            response.status = response.STATUS_INVALID_POLICY_ID
        elif not all(map(leases.active, request.to_add.associated_leases)):
            response.status = response.STATUS_INVALID_LEASE
        else:
            response.status = response.STATUS_OK
            for number in request.policy_ids_to_remove:
                del leases.policies[number]
            if request.HasField("to_add"):
                live = response.added_policy
                live.policy_id = len(spot.log)
                live.policy.CopyFrom(request.to_add)
                leases.policies[live.policy_id] = live, time.monotonic()

    def CheckIn(self, spot, request, response):
        response.status, policies = response.STATUS_INVALID_POLICY_ID, spot.leases.policies
        if request.policy_id in policies:
            response.status, policies[request.policy_id] = (
                response.STATUS_OK,
                (policies[request.policy_id][0], time.monotonic()),
            )

    def GetStatus(self, spot, request, response):
        response.status.extend(live for live, _ in spot.leases.policies.values())

    def PowerCommand(self, spot, request, response):
        if not self._leased(spot, request, response):
            return
        response.power_command_id, response.status = 1, power_pb2.STATUS_IN_PROGRESS
        if request.request != request.REQUEST_ON_MOTORS:
            spot.cut()
        elif spot.estopped or spot.leases.due("controlled_motors_off"):
            response.status = power_pb2.STATUS_ESTOPPED if spot.estopped else power_pb2.STATUS_KEEPALIVE_MOTORS_OFF
        else:
            spot.later(powered=True)

    def PowerCommandFeedback(self, spot, request, response):
        response.status = power_pb2.STATUS_SUCCESS if spot.powered else power_pb2.STATUS_IN_PROGRESS

    def GetRobotState(self, spot, request, response):
        response.robot_state.CopyFrom(spot.frozen or senses.robot_state(spot))

    def ListWorldObjects(self, spot, request, response):
        response.world_objects.extend(senses.sightings(spot))

    def RobotCommand(self, spot, request, response):
        parts = request.command.synchronized_command
        resources = [name for name in ("mobility", "arm", "gripper") if parts.HasField(f"{name}_command")]
        if self._leased(spot, request, response, resources or ("mobility", "arm", "gripper")):
            response.status = spot.refusal(request.clock_identifier) or spot.obey(request.command)
            response.robot_command_id = spot.count * (response.status == response.STATUS_OK)

    def RobotCommandFeedback(self, spot, request, response):
        response.feedback.CopyFrom(spot.feedback(request.robot_command_id))

    def ClearBehaviorFault(self, spot, request, response):
        if self._leased(spot, request, response):
            spot.fallen, response.status = False, response.STATUS_CLEARED

    def OverrideGrasp(self, spot, request, response):
        spot.carry = request.carry_state_override.override_request

    def OpenDoor(self, spot, request, response):
        if not self._leased(spot, request, response):
            return
        push = request.door_command.auto_push_command
        if push.frame_name not in spot.frames or not push.hinge_side:
            raise Invalid("A push needs a known frame and the hinge's side")
        at = push.push_point_in_frame
        door = Doorway(
            spot.limbs, apply(invert(spot.frames[push.frame_name]), np.array([[at.x, at.y, at.z]]))[0], push.hinge_side
        )
        if spot.refusal(None) or spot.refusing:
            response.status, response.message = response.STATUS_ROBOT_COMMAND_ERROR, "The robot refused the command"
        elif door.name is None:
            response.status = response.STATUS_DOOR_PLANE_NOT_DETECTED
        else:
            spot.begin(dict.fromkeys(("mobility", "arm"), "door"))
            spot.door, response.status, response.door_command_id = door, response.STATUS_OK, spot.count

    def OpenDoorFeedback(self, spot, request, response):
        response.status = Status.STATUS_COMMAND_OVERRIDDEN if spot.door.overridden else Status.STATUS_PROCESSING
        response.feedback.CopyFrom(spot.door.feedback)
