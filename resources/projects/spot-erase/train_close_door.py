"""Clone `close-door` from demonstrations made in the simulator, and write `close-door.onnx` beside this file.

    python train_close_door.py              # demonstrate, train, then test
    python train_close_door.py --test-only  # test the file that is there

The demonstrator is a script that knows the planner's nominal motion, which the network never sees. Its hand is made
unsteady, and each observation is labelled with what it meant to do from there, so the network also learns to recover
(DART: Laskey, Lee, Fox, Dragan and Goldberg, 2017). Training needs `pip install onnx`.
"""

import argparse
import itertools
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from drivers.execution import Execution, Wait
from drivers.guard import Guard
from drivers.jobs import Ended, Job, Outcome
from drivers.joints import Joints
from drivers.policies.learned import WIDTH, decode, encode
from drivers.policies.steering import Chunk, Observation, observe, steer
from drivers.registry import create
from drivers.thread import DriverThread
from planner.formats.pddl import parse_goal
from planner.formats.project import load_project
from planner.model.facts import Action, Fact
from planner.model.plan import Phase, Step
from planner.model.pose import Array, invert, pose, rpy_of
from planner.model.project import Project
from planner.model.request import PlanRequest
from planner.search import Planner

FOLDER = Path(__file__).parent
ACTION, SHUT = Action("close-door", ("door",)), Fact("shut", ("door",))
TEST_SEEDS = 1_000_000
"""Test starts use seeds from here up, and demonstrations those below."""

CHUNK = 10
PLACE = WIDTH - 2
SPEED = 0.3
"""Metres a second, of the hand's and the base's motion taken together."""
PUSH = 0.02
"""Metres by which the demonstrator pushes on past the end of the nominal motion."""
RECOVERY = 0.8
"""Seconds in which it makes good most of an error."""
UNSTEADY = np.array([0.04] * 4 + [0.03] * 3 + [0.07] * 6)
DONE_AT = 0.02
"""The door's travel below which it is finished."""
HIDDEN = 96


def starts(project: Project, first_seed: int) -> Iterator[Step]:
    """Steps as the planner makes them: half from a door that is wide open, and half from one that is part closed."""
    planner, robot, skill = Planner(project), project.robot, project.skills[ACTION.skill]
    goal = parse_goal(str(SHUT), project.domain, project.problem)
    x, y, yaw = skill.path[0].base
    world_tform_base = project.state.shut_pose("door") @ pose((x, y, 0), (0, 0, yaw))
    q = project.state.q.copy()
    q[robot.indices(robot.base.joints)] = *world_tform_base[:2, 3], rpy_of(world_tform_base)[2]
    observed = frozenset(fact for fact in project.problem.init if fact.predicate not in project.spatial)
    failures = 0
    for seed in itertools.count(first_seed):
        rng = np.random.default_rng(seed)
        travel = rng.uniform(0.06, 0.92) if seed % 2 else rng.uniform(0.92, 1.0)
        state = project.state.at(q).turned("door", travel * project.scene["door"].joint.limit)
        actions = (Action("go-to", ("door",)), ACTION)
        true = observed | project.spatial_facts(state)
        result = planner.plan(PlanRequest(state, true, goal=goal, seed=seed, actions=actions))
        if result.plan:
            failures = 0
            yield result.plan.steps[-1]
            continue
        print(f"  no start with the door {travel:.0%} open: {result.explanation}")
        if (failures := failures + 1) == 5:
            raise SystemExit("The planner finds no start for close-door in this scene.")


def seen(observation: Observation) -> Array:
    return encode(observation.base, observation.hand, observation.travel, float(bool(observation.holding)))


class Demonstrator:
    """Follows the nominal motion at a steady speed, from whichever of its points is nearest."""

    def __init__(self, run: Execution, rng: np.random.Generator) -> None:
        robot, frame_tform_world = run.robot, invert(run.world_tform_frame)
        nominal = np.concatenate([motion.trajectory.positions for motion in run.motions])
        x, y, yaw = nominal[:, robot.indices(robot.base.joints)].T
        bases = frame_tform_world @ pose(np.c_[x, y, 0 * x], np.c_[0 * x, 0 * x, yaw])
        hands = frame_tform_world @ robot.tool_pose(run.arm, nominal)
        places = np.array([encode((*b[:2, 3], rpy_of(b)[2]), hand) for b, hand in zip(bases, hands, strict=True)])
        beyond = places[-1].copy()
        beyond[4:7] += PUSH * hands[-1, :3, 2]
        places = np.vstack([places, beyond])
        lengths = np.append(0, np.linalg.norm(np.diff(places[:, [0, 1, 4, 5, 6]], axis=0), axis=1).cumsum())
        self.spacing = 0.002
        along = np.append(np.arange(0, lengths[-1], self.spacing), lengths[-1])
        self.path = np.array([np.interp(along, lengths, column) for column in places.T]).T
        self.times = np.arange(1, CHUNK + 1) / run.policy.rate
        self.rng, self.unsteady = rng, UNSTEADY * rng.uniform(0.2, 1.2)

    def intend(self, observed: Array) -> Array:
        nearest = int(((self.path[:, 4:7] - observed[4:7]) ** 2).sum(1).argmin())
        ahead = np.minimum(nearest + np.round(self.times * SPEED / self.spacing).astype(int), len(self.path) - 1)
        error = (observed[:PLACE] - self.path[nearest]) * np.exp(-self.times / RECOVERY * 2)[:, None]
        done = np.clip(0.5 + (DONE_AT - observed[PLACE]) / 0.1, 0, 1)
        return np.c_[self.path[ahead] + error, np.full(CHUNK, done), np.zeros(CHUNK)]

    def choose(self, observation: Observation) -> Chunk:
        actions = self.intend(seen(observation))
        actions[:, :PLACE] += self.rng.normal(0, self.unsteady) * np.minimum(self.times / 0.5, 1)[:, None]
        return Chunk(tuple(map(decode, actions)), done=bool(actions[0, PLACE] > 0.5))

    def open(self) -> None:
        pass

    def close(self) -> None:
        pass


def demonstrate(project: Project, step: Step, rng: np.random.Generator) -> tuple[list[Array], list[Array]]:
    """Observations, and the actions that were meant. One that the guard halts is kept up to that point."""
    state, answered = step.policy[0].start, threading.Event()
    driver = create("sim", replace(project, state=state))
    driver.connect()
    job = Job(step, Phase.POLICY, state)
    run = Execution(driver, Joints(project.robot, driver.tolerances), job, driver.measure(), driver.send, answered.set)
    run.speed = 1.0
    guard, demonstrator, observations = Guard(run), Demonstrator(run, rng), [seen(observe(run))]
    try:
        for wait in steer(run, guard, demonstrator):
            if wait is Wait.ANSWER:
                answered.wait()
                answered.clear()
                continue
            driver.wait(driver.period, answered)
            run.update(driver.measure())
            guard.check()
            if run.elapsed >= 0.06 * len(observations):
                observations.append(seen(observe(run)))
    except Ended as ended:
        print(f"  cut short: {ended}")
    driver.close()
    return observations, [demonstrator.intend(observed) for observed in observations]


def train(inputs: Array, outputs: Array, rng: np.random.Generator, steps: int) -> list[Array]:
    """Weights and biases of a network with two tanh layers, by Adam on the squared error."""
    sizes = [inputs.shape[1], HIDDEN, HIDDEN, outputs.shape[1]]
    parameters = []
    for before, after in itertools.pairwise(sizes):
        parameters += [rng.normal(0, before**-0.5, (before, after)).astype(np.float32), np.zeros(after, np.float32)]
    means, squares = [np.zeros_like(p) for p in parameters], [np.zeros_like(p) for p in parameters]
    inputs, outputs = inputs.astype(np.float32), outputs.astype(np.float32)
    for step in range(1, steps + 1):
        batch = rng.integers(len(inputs), size=128)
        layers = [inputs[batch]]
        for i in (0, 2):
            layers.append(np.tanh(layers[-1] @ parameters[i] + parameters[i + 1]))
        slope = (layers[2] @ parameters[4] + parameters[5] - outputs[batch]) / len(batch)
        if step % (steps // 5) == 0:
            print(f"  step {step}: mean squared error {np.mean((slope * len(batch)) ** 2):.3f}")
        gradients = []
        for i in (2, 1, 0):
            gradients = [layers[i].T @ slope, slope.sum(0), *gradients]
            slope = slope @ parameters[2 * i].T * (1 - layers[i] ** 2)
        rate = float(3e-3 * (1 + np.cos(np.pi * step / steps)) / 2 * np.sqrt(1 - 0.999**step) / (1 - 0.9**step))
        for parameter, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            parameter -= rate * mean / (np.sqrt(square) + 1e-8)
    return parameters


def clone(observations: Array, actions: Array, rng: np.random.Generator, steps: int, file: Path) -> None:
    """The network learns each action's difference from the observed place, which the graph then adds back."""
    import onnx
    from onnx import helper

    same_place = np.tile(np.diag([1.0] * PLACE + [0, 0]), CHUNK)
    changes = actions.reshape(len(actions), -1) - observations @ same_place
    centre, spread = observations.mean(0), np.maximum(observations.std(0), 0.1)
    usual, scale = changes.mean(0), np.maximum(changes.std(0), 0.02)
    w1, b1, w2, b2, w3, b3 = train((observations - centre) / spread, (changes - usual) / scale, rng, steps)
    w1, b1, w3, b3 = w1 / spread[:, None], b1 - centre / spread @ w1, w3 * scale, b3 * scale + usual
    weights = {"w1": w1, "b1": b1, "w2": w2, "b2": b2, "w3": w3, "b3": b3, "same_place": same_place}
    constants = [onnx.numpy_helper.from_array(value.astype(np.float32), name) for name, value in weights.items()]
    graph = helper.make_graph(
        [
            helper.make_node("Gemm", ["observation", "w1", "b1"], ["sum1"]),
            helper.make_node("Tanh", ["sum1"], ["layer1"]),
            helper.make_node("Gemm", ["layer1", "w2", "b2"], ["sum2"]),
            helper.make_node("Tanh", ["sum2"], ["layer2"]),
            helper.make_node("Gemm", ["layer2", "w3", "b3"], ["changes"]),
            helper.make_node("Gemm", ["observation", "same_place", "changes"], ["flat"]),
            helper.make_node("Reshape", ["flat", "shape"], ["actions"]),
        ],
        ACTION.skill,
        [helper.make_tensor_value_info("observation", onnx.TensorProto.FLOAT, [1, WIDTH])],
        [helper.make_tensor_value_info("actions", onnx.TensorProto.FLOAT, [1, CHUNK, WIDTH])],
        [*constants, onnx.numpy_helper.from_array(np.array([1, CHUNK, WIDTH]), "shape")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.checker.check_model(model)
    onnx.save(model, file)


def attempt(project: Project, step: Step) -> str | None:
    """Run the network as the console does. Why it failed, or None if the door is shut and the hand ends as planned."""
    state = step.policy[0].start
    thread = DriverThread(create("sim", replace(project, state=state)), lambda _: None, patience=None)
    try:
        thread.connect().result()
        result = thread.submit(Job(step, Phase.POLICY, state)).result()
        shut = thread.call(lambda simulator: simulator.truth(SHUT)).result()
    finally:
        thread.close()
    if result.outcome is not Outcome.DONE:
        return result.message
    if not shut:
        return "It finished with the door open."
    return "The hand ended outside the end envelope." if any(step.end_envelope.distance(result.state)) else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--demonstrations", type=int, default=80)
    parser.add_argument("--steps", type=int, default=15_000, help="of training")
    parser.add_argument("--tests", type=int, default=100)
    parser.add_argument("--test-only", action="store_true")
    options, project = parser.parse_args(), load_project(FOLDER)
    if not options.test_only:
        rng, observations, actions = np.random.default_rng(0), [], []
        print(f"Making {options.demonstrations} demonstrations")
        for step in itertools.islice(starts(project, 0), options.demonstrations):
            observed, meant = demonstrate(project, step, rng)
            observations += observed
            actions += meant
        print(f"Training on {len(observations)} observations")
        file = FOLDER / project.skills[ACTION.skill].policy.source
        clone(np.array(observations), np.array(actions), rng, options.steps, file)
    print(f"Testing from {options.tests} new starts")
    successes = 0
    for step in itertools.islice(starts(project, TEST_SEEDS), options.tests):
        failure = attempt(project, step)
        successes += failure is None
        if failure:
            print(f"  from {step.before.placements['door'].joint:.2f} rad: {failure}")
    print(f"Shut the door from {successes} of {options.tests} starts that it was not trained on")


if __name__ == "__main__":
    main()
