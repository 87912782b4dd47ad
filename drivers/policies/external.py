"""The `external` policy: a lab's own code, in a process of its own, speaking one JSON object a line.

A function is served by `drivers.policies.host`, so it too can hang, or crash its interpreter, and harm nothing else.
The protocol is in docs/skills.md.
"""

import json
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from drivers.execution import Execution, Periods
from drivers.guard import Guard
from drivers.jobs import Cause, Ended, Outcome
from drivers.loading import module_command
from drivers.policies.steering import Chunk, Move, Observation, bad_action, steer
from planner.model.pose import Array, Pose, from_quat_xyzw, quat_xyzw_of

PROTOCOL = 1
LONGEST_LINE = 1 << 20


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PoseMessage(Message):
    xyz: tuple[float, float, float]
    quat_xyzw: tuple[float, float, float, float]


class ActionMessage(Message):
    hand: PoseMessage | None = None
    base: tuple[float, float, float] | None = None
    joints: dict[str, float] | None = None
    close: bool | None = None


class Answer(Message):
    ready: bool = False
    actions: tuple[ActionMessage, ...] = ()
    done: bool = False
    failed: str | None = None


def external(run: Execution, guard: Guard) -> Periods:
    return steer(run, guard, Process(run))


class Process:
    def __init__(self, run: Execution) -> None:
        policy, action = run.policy, run.step.action
        self.name, self.folder = action.skill, run.project.folder
        self.command = list(policy.command or module_command("drivers.policies.host", policy.source))
        self.greeting = {
            "protocol": PROTOCOL,
            "skill": action.skill,
            "args": action.args,
            "arm": run.arm,
            "rate": policy.rate,
            "options": dict(policy.options),
        }
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._errors: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        self._closed = False

    def open(self) -> None:
        with self._lock:
            if self._closed:
                return
            self._process = subprocess.Popen(
                self.command,
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                start_new_session=True,
            )
        if not self._exchange(self.greeting).ready:
            raise bad_action(f"""'{self.name}' must answer the first line with {{"ready": true}}.""")

    def choose(self, observation: Observation) -> Chunk:
        answer = self._exchange(
            {
                "time": observation.time,
                "hand": _written(observation.hand),
                "base": _listed(observation.base),
                "travel": observation.travel,
                "holding": observation.holding,
                "force": _listed(observation.force),
                "joints": observation.joints,
                "objects": {name: _written(pose) for name, pose in observation.objects.items()},
            }
        )
        return Chunk(tuple(map(self._move, answer.actions)), answer.done)

    def close(self) -> None:
        """The process and whatever it started are killed: nothing of a policy outlives its step."""
        with self._lock:
            self._closed = True
        if self._process is not None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        threading.Thread(target=self._reap, name=f"reaping {self.name}", daemon=True).start()

    def _reap(self) -> None:
        with self._errors, suppress(OSError):
            if self._process is not None:
                with self._process:
                    pass

    def _exchange(self, message: Mapping[str, Any]) -> Answer:
        process = self._process
        assert process is not None and process.stdin is not None and process.stdout is not None
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps(message).encode() + b"\n")
            process.stdin.flush()
        line = process.stdout.readline(LONGEST_LINE)
        if not line:
            status = process.wait()
            self._errors.seek(max(self._errors.seek(0, os.SEEK_END) - 2000, 0))
            last = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise Ended(Outcome.HALTED, Cause.CRASHED, f"'{self.name}' exited with status {status}. {last}".strip())
        try:
            answer = Answer.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or repr(line[:60].decode(errors="replace").strip())
            raise bad_action(f"'{self.name}' gave a bad answer: {where}: {first['msg']}.") from None
        if answer.failed is not None:
            raise Ended(Outcome.FAILED, Cause.SKILL, f"'{self.name}' gave up: {answer.failed}")
        return answer

    def _move(self, action: ActionMessage) -> Move:
        hand = action.hand
        if hand and action.joints:
            raise bad_action(f"'{self.name}' gave both 'hand' and 'joints' in one action; give one.")
        if hand and abs(np.linalg.norm(hand.quat_xyzw) - 1) > 0.1:
            raise bad_action(f"'{self.name}' gave a quat_xyzw that is not of unit length: {hand.quat_xyzw}.")
        return Move(
            from_quat_xyzw(hand.xyz, hand.quat_xyzw) if hand else None,
            np.array(action.base) if action.base else None,
            action.joints or {},
            action.close,
        )


def _written(pose: Pose) -> dict[str, list[float]]:
    return {"xyz": pose[:3, 3].tolist(), "quat_xyzw": quat_xyzw_of(pose).tolist()}


def _listed(values: Array | None) -> list[float] | None:
    return None if values is None else values.tolist()
