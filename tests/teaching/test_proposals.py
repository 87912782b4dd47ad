"""What is proposed from demonstrations, and whether the result works."""

import difflib
from dataclasses import replace

import numpy as np
import pytest

from drivers.distance import distance_to
from planner.model.pose import apply, invert
from planner.model.skill import Waypoint
from tasp_app import InputError, believe, load, pose, propose_skill, sample_starts, save_skill, try_skill
from tasp_app.session.teaching.thinning import TOLERANCE, thinned
from tests.teaching.guiding import CSV, ON_HANDLE, OPEN, carry, guided, pull


def texts(project):
    return {file.name: file.read_bytes() for file in project.folder.iterdir() if file.is_file()}


def test_grips_and_travel_come_from_the_hand_when_nothing_sees_the_drawer(lab):
    proposal = propose_skill(lab, "pull", pull(lab), "drawer")
    path = proposal.skill.path
    assert [(it.take, it.release) for it in path] == [(None, None), ("?drawer", None), (None, "?drawer"), (None, None)]
    assert [it.travel for it in path] == pytest.approx([0, 0, 0.14 / 0.15, 0.14 / 0.15], abs=0.01)
    assert ":effect (and (open ?drawer))" in proposal.action and not proposal.notes


@pytest.mark.parametrize("travel", [0, 0.07])
def test_a_taught_skill_works_from_a_shut_or_a_half_open_drawer(lab, travel):
    project = save_skill(lab, propose_skill(lab, "pull", pull(lab), "drawer"))
    belief = replace(believe(project), state=project.state.turned("drawer", travel))
    tried = try_skill(project, "pull", belief, record=False)
    assert tried.worked and not tried.assumed, tried.explanation


def test_waiting_takes_no_time_in_the_skill(lab):
    brisk, slow = (propose_skill(lab, "pull", pull(lab, waits=n, noise=5e-5), "drawer").skill for n in (0, 20))
    assert slow.path[-1].time == pytest.approx(brisk.path[-1].time, abs=0.7)
    assert brisk.path[-1].time == pytest.approx(3, abs=0.7)


def test_the_envelopes_and_the_volume_take_in_every_demonstration(lab):
    shifts = [(0.006, 0, 0.004), (0, 0, 0), (-0.004, 0, -0.002)]
    shown = [pull(lab, shift=shift, seed=seed) for seed, shift in enumerate(shifts)]
    proposal = propose_skill(lab, "pull", shown, "drawer")
    skill, frame_tform_world = proposal.skill, invert(lab.state.pose("drawer"))
    assert "from take 1, the most typical of 3" in proposal.summary[0]
    np.testing.assert_allclose(
        skill.start.regions[0].bounds[:3], [[-0.004, 0.006], [0, 0], [-0.002, 0.004]], atol=0.0011
    )
    assert not skill.start.regions[0].bounds[3:].any()
    for one in shown:
        points = apply(frame_tform_world, [state.pose("arm")[:3, 3] for state in one.states])
        assert max(distance_to(skill.volume, point) for point in points) == 0
    assert distance_to(skill.volume, np.array([-0.1, 0.06, 0.03])) > 0


def test_grasps_at_several_yaws_give_a_range_of_yaw(lab):
    shown = [carry(lab, to=None, yaw=yaw, seed=seed) for seed, yaw in enumerate((-0.2, 0, 0.1))]
    proposal = propose_skill(lab, "fetch", shown, "part")
    assert proposal.skill.start.regions[0].bounds[5] == pytest.approx([-0.2, 0.1], abs=0.01)
    assert "(holding ?part) (not (empty)) (not (on ?part ?drawer))" in proposal.action


def test_what_is_let_go_lands_on_the_surface_under_it(lab):
    proposal = propose_skill(lab, "tidy", carry(lab, drop=0.003), "world")
    assert [it.onto for it in proposal.skill.path if it.release] == ["?bowl"]
    assert ":effect (and (on ?part ?bowl) (not (on ?part ?drawer)))" in proposal.action
    project = save_skill(lab, proposal)
    belief = replace(believe(project), state=project.state.turned("drawer", 0.15))
    assert (tried := try_skill(project, "tidy", belief, record=False)).worked, tried.explanation


def test_what_the_hand_touches_is_proposed_and_a_bystander_is_pointed_out(lab):
    top = lab.state.pose("cabinet")[:3, 3] + (0, 0, 0.113)
    shown = guided(lab, [(np.add(top, (0, 0, 0.1)), OPEN), (top, OPEN)])
    skill = propose_skill(lab, "tap", shown, "cabinet").skill
    assert (skill.touch, skill.approach, skill.retreat) == ((("hand", "cabinet"),), 0, 0.08)
    notes = " ".join(propose_skill(lab, "tap", shown, "bowl").notes)
    assert "hand came within 4 mm of cabinet" in notes and "No fact changed" in notes


def test_fingers_that_shut_on_nothing_are_pointed_out(lab):
    shown = guided(lab, [((0.4, 0, 0.3), OPEN), ((0.4, 0, 0.3), ON_HANDLE), ((0.4, 0, 0.2), ON_HANDLE)])
    proposal = propose_skill(lab, "wave", shown, "world", gives=["(open drawer)"], needs=["(not (open drawer))"])
    assert "shut on no known object" in proposal.notes[0]
    assert "(not (open ?drawer)))\n  :effect (and (open ?drawer))" in proposal.action


def test_a_path_from_a_spreadsheet_becomes_a_skill_that_works(lab, tmp_path):
    (file := tmp_path / "pull.csv").write_text(CSV, encoding="utf-8-sig")
    project = save_skill(lab, propose_skill(lab, "pull", file, "drawer"))
    assert [it.time for it in project.skills["pull"].path] == [0, 1, 3, 4]
    tried = try_skill(project, "(pick part drawer)", record=False)
    assert tried.worked and [it.skill for it in tried.assumed] == ["pull"]
    assert try_skill(project, "pull", record=False).worked


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Drawer;", "drawr;", r"pull.csv:4: .*'drawr'.*drawer"),
        ("\n3;", "\n1;", r"pull.csv:6: each time must be later"),
        ("Drawer;", ";", "releases drawer, which arm does not hold"),
        (";0,9333;;\n", ";7;;\n", r"pull.csv:7: "),
        ("-0,11", "-110", r"220 m long.*in metres"),
        ("-0,11", "nan", r"pull.csv:5: "),
    ],
)
def test_a_bad_path_is_refused_with_its_place(lab, tmp_path, old, new, message):
    (file := tmp_path / "pull.csv").write_text(CSV.replace(old, new))
    with pytest.raises(InputError, match=message):
        propose_skill(lab, "pull", file, "drawer")


def test_bad_requests_say_what_would_work(lab):
    shown, still = pull(lab), guided(lab, [((0.4, 0, 0.3), OPEN)] * 2)
    for name, sources, frame, options, message in [
        ("a) (b", shown, "drawer", {}, "cannot name an action"),
        ("pull", shown, "drawr", {}, "drawer"),
        ("pull", shown, "drawer", {"arm": "left"}, "no arm 'left'"),
        ("pull", shown, "drawer", {"gives": ["(shut drawer)"]}, "shut"),
        ("pull", [], "drawer", {}, "at least one"),
        ("pull", still, "drawer", {}, "does not move"),
        ("pull", [shown, carry(lab)], "drawer", {}, "show the same task"),
        ("pull", "absent.mcap", "drawer", {}, "cannot be read"),
    ]:
        with pytest.raises(InputError, match=message):
            propose_skill(lab, name, sources, frame, **options)
    with pytest.raises(InputError, match="other joints"):
        propose_skill(load("wipe"), "pull", shown, "table")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_adding_a_skill_only_adds_lines(lab, newline):
    for name, remark in (("project.yaml", "# Zoë's note\n"), ("domain.pddl", "; and hers (really)\n")):
        file = lab.folder / name
        file.write_bytes(f"{remark}{file.read_text()}{remark}".replace("\n", newline).encode())
    project = load(lab.folder)
    before = texts(project)
    after = texts(save_skill(project, propose_skill(project, "pull", pull(project), "drawer")))
    assert before.keys() == after.keys() and before != after
    for name in before:
        changes = difflib.SequenceMatcher(None, before[name].splitlines(True), after[name].splitlines(True), False)
        assert {change[0] for change in changes.get_opcodes()} <= {"equal", "insert"}


def test_a_skill_is_replaced_only_when_asked_and_the_old_file_is_kept(lab):
    before, proposal = texts(lab), propose_skill(lab, "pick", carry(lab, to=None), "part")
    with pytest.raises(InputError, match="ask to replace"):
        save_skill(lab, proposal)
    assert texts(lab) == before
    project = save_skill(lab, proposal, overwrite=True)
    after = texts(project)
    assert after["domain.pddl"] == before["domain.pddl"]
    assert [after[name] for name in after.keys() - before.keys()] == [before["project.yaml"]]
    assert (project.skills["pick"].frame, project.skills["pick"].policy.kind) == ("?i", "playback")


def test_an_action_that_does_not_load_changes_nothing(lab):
    before, proposal = texts(lab), propose_skill(lab, "pull", pull(lab), "drawer")
    with pytest.raises(InputError, match="nothing was saved"):
        save_skill(lab, replace(proposal, action=proposal.action.replace("(empty)", "(emty)")))
    assert texts(lab) == before


def test_where_a_skill_can_start_follows_the_state(lab):
    assert sample_starts(lab, "pick", count=64)[1].causes().keys() == {"hit cabinet"}
    action, samples = sample_starts(lab, "pick", replace(believe(lab), state=lab.state.turned("drawer", 0.15)))
    assert str(action) == "(pick part drawer)" and samples.causes().total() < len(samples.q)


def test_a_skill_that_cannot_work_says_why(lab):
    tried = try_skill(lab, "pick", record=False)
    assert not tried.worked and "hit cabinet" in tried.explanation


@pytest.mark.parametrize("seed", range(5))
def test_a_thinned_path_stays_near_every_measurement(seed):
    rng, times = np.random.default_rng(seed), np.linspace(0, 8, 400)
    points = 0.1 * np.sin(times[:, None] * rng.uniform(0.2, 1.5, 3) + rng.uniform(0, 6, 3))
    path = thinned([Waypoint(time, pose(xyz)) for time, xyz in zip(times, points, strict=True)])
    corners = np.array([it.start_tform_tool[:3, 3] for it in path])
    line = np.linspace(corners[:-1], corners[1:], 200).reshape(-1, 3)
    assert len(path) < 50 and all(np.diff([it.time for it in path]) > 0)
    assert np.linalg.norm(points[:, None] - line, axis=-1).min(1).max() < 2 * TOLERANCE


@pytest.mark.parametrize(("name", "skill"), [("bimanual-spread", "scoop"), ("spot-erase", "open-door")])
def test_a_skill_is_tried_after_the_steps_that_must_come_first(name, skill):
    tried = try_skill(load(name), skill, record=False)
    assert tried.worked and tried.assumed and tried.action.skill == skill, tried.explanation
