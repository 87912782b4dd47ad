"""What the 3D view shows of the view and the selection."""

from dataclasses import replace
from enum import StrEnum
from functools import lru_cache

from planner.model.plan import Step
from planner.model.project import Project
from planner.model.state import WorldState
from planner.model.trace import Verdict
from tasp_app.ui import theme
from tasp_app.ui.console import Console
from tasp_app.ui.selection import Selection
from tasp_app.ui.view3d import marks
from tasp_app.ui.view3d.marks import Marks
from tasp_app.ui.view3d.renderer import Colours, Stain
from tasp_app.ui.view3d.viewport import Ghost, Picture


class Layer(StrEnum):
    GHOST = "Ghost"
    PATHS = "Paths"
    ENVELOPES = "Envelopes"
    VOLUMES = "Swept volumes"
    SAMPLES = "Samples"
    CUT_WALLS = "Cut away walls"


def colours() -> Colours:
    return Colours(theme.rgba("sky"), theme.rgba("ground"), theme.rgba("muted", 0.22), theme.rgba("#4d94f5", 0.3))


def step_marks(step: Step, project: Project, layers: frozenset[Layer]) -> Marks:
    """Checked trajectories are solid and blue; a policy's nominal motion is dashed and amber."""
    return _step_marks(step, project, layers, theme.current())


@lru_cache(8)
def _step_marks(step: Step, project: Project, layers: frozenset[Layer], _: theme.Theme) -> Marks:
    found, skill = [], project.skills.get(step.action.skill)
    if Layer.PATHS in layers:
        found += [marks.path(step.head + step.tail, theme.rgba("accent"))]
        found += [marks.path(step.policy, theme.rgba("#e08a00"), dashed=True)]
    if Layer.ENVELOPES in layers and step.policy:
        if step.start_envelope:
            found += [marks.envelope(step.start_envelope, step.policy[0].start, theme.rgba("good"))]
        if step.end_envelope:
            found += [marks.envelope(step.end_envelope, step.policy[0].start, theme.rgba(theme.VIOLET))]
    if Layer.VOLUMES in layers and skill and step.arm:
        wash = theme.rgba("#e08a00", 0.1)
        found += [
            marks.solids(step.volume, wash) if step.volume else marks.swept(step.policy, step.arm, skill.corridor, wash)
        ]
    return marks.joined(found)


def compose(console: Console, step: Step | None, ghost: WorldState | None, layers: frozenset[Layer]) -> Picture | None:
    """`step` is the one that is previewed, and `ghost` the moment of it. While the robot moves, it is what is drawn."""
    view, selection = console.view, console.selection
    if not (view.project and view.state):
        return None
    picture = Picture(view.state, view.project.physics.floor, cut_walls=Layer.CUT_WALLS in layers)
    if selection.attempt and not console.moving:
        picture = _sample(picture, selection)
    else:
        if console.previewed is not None:
            picture = replace(picture, state=view.steps[console.previewed].step.before)
        if step:
            picture = replace(picture, marks=step_marks(step, view.project, layers))
        if ghost and Layer.GHOST in layers and ghost.scene.keys() == picture.state.scene.keys():
            picture = replace(picture, ghost=Ghost(ghost))
        picture = _pointed_at(picture, console)
    return replace(picture, stains=_stains(console, view.project, picture.state))


def _sample(picture: Picture, selection: Selection) -> Picture:
    attempt, i = selection.attempt, selection.sample
    assert attempt
    if i is None:
        return replace(picture, state=attempt.state)
    pose, red = attempt.samples.world_tform_tool[i], theme.rgba(theme.RED, 0.75)
    unsolved = selection.verdict in (Verdict.HAND_HITS, Verdict.OUT_OF_REACH, Verdict.BANNED)
    state = attempt.state
    ghosted = [name for name in selection.colliding if name not in state.scene or state.carrier(name)]
    return replace(
        picture,
        state=state,
        ghost=Ghost(
            state.at(attempt.samples.q[i]),
            (attempt.arm, pose) if unsolved and attempt.arm else None,
            dict.fromkeys(ghosted, red),
        ),
        tints={name: red for name in selection.colliding if name not in ghosted},
        named=dict.fromkeys(selection.colliding, red),
        near=pose[:3, 3],
        marks=marks.axes(pose, 0.07),
    )


def _pointed_at(picture: Picture, console: Console) -> Picture:
    """Marks the selected objects, or else those that a failed search blames."""
    view, selection, state = console.view, console.selection, picture.state
    names, colour = selection.objects(view), theme.rgba(theme.BLUE, 0.3)
    if not names and view.search and view.search.result and view.search.result.plan is None:
        names, colour = view.search.result.objects, theme.rgba(theme.AMBER, 0.5)
    names = tuple(name for name in names if name in state.scene or name in state.robot.link_index)
    tinted = [
        name for name in names if name == selection.body or name not in state.scene or not state.scene[name].fixed
    ]
    picture = replace(picture, tints=dict.fromkeys(tinted, colour), named=dict.fromkeys(names, colour))
    if selection.body in state.scene and console.editable and not state.carrier(selection.body or ""):
        name = selection.body or ""
        if state.scene[name].movable and state.placements[name].joint is None:
            handle = marks.handle(state.pose(name), state.scene[name].bounds, theme.rgba("accent"))
            return replace(picture, draggable=name, marks=marks.joined([picture.marks, handle]))
    return picture


def _stains(console: Console, project: Project, state: WorldState) -> tuple[Stain, ...]:
    amounts = console.view.amounts
    return tuple(
        Stain(state.pose(each.object) @ each.object_tform_patch, each.size, each.colour, amounts[name])
        for name, each in project.physics.quantities.items()
        if name in amounts and each.object in state.scene
    )
