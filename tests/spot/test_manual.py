"""The manual's command for this driver, typed as shown, on the stand-in."""

from planner.formats.project import copy_project
from tests.spot.standin import PASSWORD, USER
from tests.tutorial.page import for_driver, shell


def test_the_manuals_command_stands_spot_up_and_offers_the_first_step(spot, tmp_path, monkeypatch):
    spot.boot(standing=False)
    monkeypatch.setenv("BOSDYN_CLIENT_USERNAME", USER)
    monkeypatch.setenv("BOSDYN_CLIENT_PASSWORD", PASSWORD)
    copy_project("spot-erase", tmp_path / "my-office")
    settings = spot.settings(username=None, password=None, certificate=str(spot.certificate))
    (line,) = for_driver("spot", settings)

    done = shell(line.replace("ADDRESS", settings["address"]), tmp_path, typed="n\n")
    assert done.returncode == 1 and "Step 1" in done.stderr and "was not approved" in done.stdout, done.stderr
    assert spot.status()["posture"] == "standing" and not [it for it in spot.heard() if "se2_trajectory" in it]
