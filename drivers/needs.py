"""What a step asks of a driver."""

from dataclasses import dataclass

from drivers.interface import Capabilities, Capability
from planner.model.plan import Phase, Step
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


def needs(project: Project, step: Step) -> Needs:
    policy, base = policy_of(project, step), project.robot.base
    native = policy.kind is PolicyKind.NATIVE
    kinds = set()
    for motion in step.head + step.tail + (() if native else step.motions(Phase.POLICY)):
        kinds.add(Capability.GRIPPER if motion.grip else Capability.TRAJECTORY)
        if base and set(base.joints) & set(motion.trajectory.joints):
            kinds.add(Capability.BASE)
    if policy.kind in YIELDING:
        kinds |= {Capability.TRAJECTORY, Capability.COMPLIANCE}
    if policy.kind is PolicyKind.FORCE:
        kinds.add(Capability.FORCE)
    capabilities = Capabilities(frozenset(kinds), frozenset([policy.source] if native else []))
    return Needs(capabilities, slowable=not native, trust=policy.kind is PolicyKind.EXTERNAL)
