from drivers import registry
from drivers.conformance import check_driver


def test_the_driver_passes_the_conformance_suite(spot, project):
    found = check_driver(registry.create("spot", project, spot.settings()), move=True)
    assert [check for check in found if not check.passed] == []
    assert {"the base: follows segments", "arm: follows segments while yielding"} <= {check.name for check in found}
