from planner.formats.project import load_project


def test_a_bad_driver_setting_is_placed_at_its_line_or_the_nearest_above():
    project = load_project("bimanual-spread")
    lines = (project.folder / "project.yaml").read_text().splitlines()
    for key, starts in (("arms.right", "right:"), ("arms.right.nonsense", "right:"), ("", "ros2:")):
        problem = project.bad_setting("ros2", key, "is wrong")
        assert lines[problem.line - 1].strip().startswith(starts)
        assert problem.line > lines.index("drivers:")
    assert project.bad_setting("sim", "seed", "is wrong").line == 0
