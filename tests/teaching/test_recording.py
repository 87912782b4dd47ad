"""Recording demonstrations, cutting them out of recordings, and teaching in an open session."""

import json
import re
import shutil

import numpy as np
import pytest

from planner.formats.project import copy_project
from tasp_app import (
    Action,
    Activity,
    CloseGripper,
    InputError,
    Nudge,
    Replay,
    Session,
    believe,
    load,
    propose_skill,
    read_demonstrations,
    run,
    save_skill,
    translation,
    try_skill,
)
from tests.teaching.guiding import pull
from tests.tutorial.page import ROOT, shell

GUIDED = """
import numpy as np
from tasp_app import Capabilities, Driver, Measurement

class Guided(Driver):
    '''Somebody moves it, a row for each measurement. It can take no command.'''
    capabilities = Capabilities()

    def connect(self):
        self.rows, self.count = np.load(self.project.folder / "rows.npy"), 0

    def measure(self):
        self.count += 1
        q = self.rows[min(max(self.count // 2 - 15, 0), len(self.rows) - 1)]
        return Measurement(self.now(), 0.0, q, 0 * q)

    def send(self, *_):
        (self.project.folder / "commanded").touch()

    grip = send

    def stop(self): ...
    def close(self): ...
"""


def at_rest(session):
    return session.wait(lambda view: view.activity not in (Activity.CHECKING, Activity.MOVING), 300)


def jog(session, move):
    session.manual(move)
    if offer := at_rest(session).offer:
        session.approve(offer.id)
    return at_rest(session)


def test_a_hand_guided_robot_is_recorded_and_never_commanded(lab):
    rows = np.array([state.q for state in pull(lab).states])[::2]
    np.save(lab.folder / "rows.npy", rows)
    (lab.folder / "guided.py").write_text(GUIDED)
    command = "tasp record . shown.mcap --driver guided.py:Guided --seconds 8 --trust --json"
    done = shell(command, lab.folder)
    assert done.returncode == 0 and len(json.loads(done.stdout)["seconds"]) == 1, done.stderr
    assert not (lab.folder / "commanded").exists()
    taught = json.loads(shell("tasp teach . pull --from shown.mcap --frame drawer --dry-run --json", lab.folder).stdout)
    assert taught["skill"]["moves"] == "?drawer" and taught["skill"]["path"][-1]["travel"] > 0.9
    assert "pull" not in load(lab.folder).skills
    kept = (lab.folder / "shown.mcap").read_bytes()
    assert shell(command, lab.folder).returncode == 2 and (lab.folder / "shown.mcap").read_bytes() == kept


def test_enter_begins_and_ends_each_demonstration(lab):
    assert shell("tasp record . shown.mcap --driver none", lab.folder).returncode == 2
    done = shell(r"printf '\n\n\n' | tasp record . shown.mcap --driver sim", lab.folder)
    assert done.returncode == 0 and len(read_demonstrations(lab.folder / "shown.mcap")) == 2, done.stderr


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    file = tmp_path_factory.mktemp("run") / "run.mcap"
    goal = "(open drawer)"
    project = load("spot-erase")
    run(project, believe(project, goal=goal), approve_all=True, faults=["silent=open-drawer"], record=file)
    return file


def test_a_skill_is_cut_out_of_a_run_and_works_on_a_mobile_robot(recording, tmp_path):
    assert [it.outcome for it in Replay(recording).attempts if it.action.skill == "open-drawer"] == [
        "failed",
        "succeeded",
    ]
    (shown,) = read_demonstrations(f"{recording}@open-drawer")
    project = load(copy_project("spot-erase", tmp_path / "own"))
    project = save_skill(project, propose_skill(project, "open-drawer", shown, "drawer"), overwrite=True)
    skill = project.skills["open-drawer"]
    assert skill.approach > 0 and skill.policy.stiffness == 1500
    assert 1.0 < skill.stance[0].mean() < 1.25
    assert (tried := try_skill(project, "open-drawer", record=False)).worked, tried.explanation


def test_a_stretch_is_cut_by_its_seconds(recording, tmp_path):
    (whole,) = read_demonstrations(f"{recording}@open-drawer")
    start, end = whole.times[0] + 0.5, whole.times[-1] - 0.5
    (part,) = read_demonstrations(f"{recording}@{start:.2f}:{end:.2f}")
    assert part.seconds == pytest.approx(end - start, abs=0.3)
    for cut in ("", "@9000:", "@erase"):
        with pytest.raises(InputError, match=r"@START:END.*one of go-to, open-drawer"):
            read_demonstrations(f"{recording}{cut}")
    with pytest.raises(InputError, match="no demonstration marked"):
        read_demonstrations(shutil.copy(recording, tmp_path / "me@lab.mcap"))


def test_a_held_handle_is_jogged_only_along_its_joint(lab):
    with Session(realtime=False, record=False) as session:
        session.open(lab)
        above = lab.state.pose("drawer")[:3, 3] + (-0.04, 0, 0.11) - lab.state.pose("arm")[:3, 3]
        for move in (Nudge("arm", tuple(above)), Nudge("arm", (0, 0, -0.08)), CloseGripper("arm")):
            jog(session, move)
        assert "does not move that way" in jog(session, Nudge("arm", (0, 0, 0.05))).why
        assert "end of its travel" in jog(session, Nudge("arm", (0.05, 0, 0))).why
        view = jog(session, Nudge("arm", (-0.05, 0.02, 0)))
        assert view.state.placements["drawer"].joint == pytest.approx(0.05, abs=0.002)


def test_saving_and_trying_a_skill_keep_unsaved_edits_and_the_goal(lab):
    with Session(realtime=False, record=False) as session:
        session.open(lab.folder)
        session.move_object("bowl", translation((0.3, 0.3, 0)))
        session.save_skill(propose_skill(lab, "pull", pull(lab), "drawer"))
        view = at_rest(session)
        assert "pull" in view.project.skills and view.edits.unsaved
        assert load(lab.folder).state.pose("bowl")[0, 3] == 0.42

        session.try_skill(Action("pull", ("drawer",)))
        session.approve(at_rest(session).offer.id)
        view = session.wait(lambda view: view.activity is Activity.IDLE or view.cause, 300)
        assert (view.why, view.belief.goal) == ("(pull drawer) worked.", lab.problem.goal)

        session.save()
        at_rest(session)
    saved = load(lab.folder)
    assert "pull" in saved.skills and saved.state.pose("bowl")[0, 3] == 0.3 and saved.problem.goal == lab.problem.goal


def test_the_manuals_commands_and_script_run(lab):
    page = (ROOT / "docs" / "teaching.md").read_text()
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE))
    (lab.folder.parent / "shown.csv").write_text(blocks["csv"])
    (lab.folder.parent / "script.py").write_text(
        blocks["python"].replace(".mcap", ".csv").replace("open-drawer", "pull")
    )
    lines = [line.replace(".mcap", ".csv") for line in blocks["sh"].splitlines() if "--driver" not in line]
    for line in (*lines, "python script.py"):
        assert (done := shell(line, lab.folder.parent)).returncode == 0, done.stderr
    assert "(pull drawer) worked." in done.stdout
