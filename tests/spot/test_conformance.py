from drivers import registry
from drivers.conformance import check_driver


def test_the_driver_passes_the_conformance_suite(spot, project):
    """Unstowed, since at home the wrist is straight, where a spring on the hand cannot tell two joints apart."""
    found = check_driver(registry.create("spot", project, spot.settings(unstow=True)), move=True)
    assert [check for check in found if not check.passed] == []
    assert {"the base: follows segments", "arm: follows segments while yielding"} <= {check.name for check in found}
