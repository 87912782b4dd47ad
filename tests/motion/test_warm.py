import importlib
import pkgutil

import numpy as np
from numba.core.dispatcher import Dispatcher

from planner.model.shapes import Box, Geom
from planner.motion import is_compiled, kernels, warm_up
from tests.motion.worlds import as_mesh, iiwas, thing, world


def entries():
    modules = [importlib.import_module(f"{kernels.__name__}.{m.name}") for m in pkgutil.iter_modules(kernels.__path__)]
    found = {value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)}
    return [kernel for kernel in found if not kernel.targetoptions.get("no_cpython_wrapper")]


def test_warming_up_leaves_nothing_to_compile_whatever_form_arrays_come_in():
    warm_up()
    assert is_compiled()
    assert all(kernel.signatures for kernel in entries())
    robot = iiwas("left")
    where = np.asfortranarray(np.eye(4, dtype=np.float32) + np.eye(4, k=3, dtype=np.float32))
    workspace, state = world(robot, [thing("crate", as_mesh([Geom(Box((0.1, 0.1, 0.1)))]), where)])
    space = workspace.space(state, list(robot.arms["left"].joints), margin=0)
    path = np.asfortranarray([state.q, state.q * 0.5], np.float32)
    path.flags.writeable = False
    poses = np.broadcast_to(state.pose("left"), (2, 3, 4, 4))
    assert space.contacts(path[::-1]).free.all()
    assert space.hand_contacts("left", poses).free.all()
    assert space.timed(space.plan(path[0], path[1:], seed=np.uint64(2**63 + 5), budget=np.int32(5)), durations=[1])
    assert workspace.ik("left", poses[0], state.q, seed=np.uint32(1), restarts=np.int8(0))[1].all()
    assert workspace.follow("left", poses, state.q)[1].all()
    assert {len(kernel.signatures) for kernel in entries()} == {1}
