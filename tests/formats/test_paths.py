import pytest

from planner.formats import limits
from planner.formats.check import check_file
from planner.model.pose import pose
from tests.formats.samples import LISTED_PATH, errors, load

CLEAN = "time,x,y,z,roll,pitch,yaw\n0,0,0,0.1,0,0,0\n1.5,0.25,0,0.1,0,0,0.5\n"


def path(folder, text):
    (folder / "wipe.csv").write_bytes(text.encode())
    return load(folder, (LISTED_PATH, "    path: wipe.csv\n")).skills["wipe"].path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Démonstration 3;;;\n\n" + CLEAN.replace(",", ";").replace(".", ",") + ";;;;;;\n",
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", ").replace("time, x", '"Time (s)", X [m]'),
        CLEAN.replace("\n0,", "\n1700000000,").replace("1.5", "1700000001.5"),
        "t,qw,qx,qy,qz,x,y,z,\n0,1,0,0,0,0,0,1e-1,\n1.5,0.96891242,0,0,0.24740396,0.25,0,0.1,\n",
        CLEAN.replace("yaw", "Yaw [rad]").replace(",0.5", ",-12.06637061"),
    ],
    ids=["clean", "windows", "semicolons", "tabs", "units", "clock", "quaternion", "unwrapped"],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    first, second = path(tmp_path, text)
    assert (first.time, second.time) == (0, 1.5)
    assert first.start_tform_tool == pytest.approx(pose((0, 0, 0.1)))
    assert second.start_tform_tool == pytest.approx(pose((0.25, 0, 0.1), (0, 0, 0.5)), abs=1e-7)


@pytest.mark.parametrize(
    "old, new, line, message",
    [
        ("yaw", "yaww", 1, "did you mean 'yaw'"),
        (",x,", ",x (mm),", 1, "metres"),
        ("roll,pitch,yaw", "roll_deg,pitch_deg,yaw_deg", 1, "radians"),
        pytest.param("1.5", '"1.5' + "\n0" * 70_000, 3, "quote is left open", id="quote"),
        (",yaw", ",travel", 1, "lacks yaw"),
        ("roll", "x", 1, "two columns"),
        ("time,x,y,z,roll,pitch,yaw\n", "", 1, "header row"),
        ("0.25", "0,25", 3, "decimal point"),
        ("0.25", "", 3, "x must be a number, not empty"),
        ("0.25", "nan", 3, "expected a number"),
        ("1.5", "#DIV/0!", 3, "time must be a number"),
        ("1.5", '"1,500"', 3, "decimal or thousands"),
        ("1.5", "0", 3, "later than"),
        ("\n0,", "\n1700000000.25,", 3, "1.5 follows 1700000000.25"),
        (",0.5", ",28.6", 3, "angles are in radians; if it is meant, head the column 'yaw (rad)'"),
        (",0.5", ",inf", 3, "expected a number"),
        (CLEAN.partition("\n")[2], "", 1, "no rows"),
    ],
)
def test_a_fault_in_a_table_is_named_with_its_line(tmp_path, old, new, line, message):
    [found] = errors(path, tmp_path, CLEAN.replace(old, new))
    assert found.file.endswith("wipe.csv") and found.line == line and message in found.message


def test_a_column_of_remarks_is_left_out_with_a_warning(tmp_path):
    assert len(path(tmp_path, CLEAN.replace("yaw", "yaw,remarks").replace(",0.5", ",0.5,slow here"))) == 2
    [found] = check_file(tmp_path)
    assert found.warning and "'remarks'" in found.message


def test_a_table_past_its_limit_is_refused_before_its_numbers_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WAYPOINTS", 1)
    [found] = errors(path, tmp_path, CLEAN.replace("\n0,", "\nnone,"))
    assert "the limit" in found.message and found.line == 3
