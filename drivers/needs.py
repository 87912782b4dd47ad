"""What a step asks of a driver."""

from dataclasses import dataclass

from drivers.interface import Capabilities, Capability
from planner.model.plan import Step
from planner.model.project import Project
from planner.model.skill import Policy, PolicyKind

YIELDING = (PolicyKind.PLAYBACK, PolicyKind.FORCE, PolicyKind.LEARNED, PolicyKind.EXTERNAL)


@dataclass(frozen=True)
class Needs:
    capabilities: Capabilities
    slowable: bool
    """Whether the policy obeys the speed setting and Pause."""
    trust: bool
    """Whether it runs the project's own code."""


def policy_of(project: Project, step: Step) -> Policy:
    """An operator's manual motion has no skill, and is plain motion."""
    skill = project.skills.get(step.action.skill)
    return skill.policy if skill and step.policy else Policy()


def of_policy(policy: Policy) -> Capabilities:
    """What a policy needs, whatever its motions are."""
    if policy.kind is PolicyKind.NATIVE:
        return Capabilities(native=frozenset([policy.source]))
    kinds = {Capability.TRAJECTORY, Capability.COMPLIANCE} if policy.kind in YIELDING else set()
    return Capabilities(frozenset(kinds | {Capability.FORCE} if policy.kind is PolicyKind.FORCE else kinds))


def needs(project: Project, step: Step) -> Needs:
    policy, base = policy_of(project, step), project.robot.base
    own, native = of_policy(policy), policy.kind is PolicyKind.NATIVE
    kinds = set(own.kinds)
    for motion in step.head + step.tail + (() if native else step.policy):
        kinds.add(Capability.GRIPPER if motion.grip else Capability.TRAJECTORY)
        if base and set(base.joints) & set(motion.trajectory.joints):
            kinds.add(Capability.BASE)
    return Needs(Capabilities(frozenset(kinds), own.native), not native, policy.kind is PolicyKind.EXTERNAL)
