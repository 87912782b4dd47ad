"""Random small tasks, and PDDL's meaning by brute force. Nothing here uses planner.symbolic."""

import itertools
import random

from planner.formats.pddl import parse_domain, parse_problem
from planner.model.facts import Action, Fact
from planner.model.pddl import And, Atom, Exists, Not, Or, objects_for

BASIC = {"p": (), "q": (), "r": ("thing",), "s": ("thing",), "t": ("ball",), "edge": ("ball", "thing")}
OBJECTS = {"a": "ball", "b": "ball", "c": "thing"}


def random_task(seed, *, derived=True, chance=False, costs=False):
    """The text of a domain and of a problem."""
    rng = random.Random(seed)
    names = itertools.count()

    def atom(scope, predicates):
        name = rng.choice(list(predicates))
        pools = [[term for term, kind in scope.items() if wanted in (kind, "thing")] for wanted in predicates[name]]
        return f"({' '.join([name, *(rng.choice(pool[-3:]) for pool in pools)])})"

    def quantified(scope):
        variable, kind = f"?v{next(names)}", rng.choice(["ball", "thing"])
        return f"({variable} - {kind})", {**scope, variable: kind}

    def formula(scope, predicates, depth):
        pick = rng.random() if depth else 0
        if pick < 0.45:
            text = atom(scope, {**predicates, "=": ("thing", "thing")} if rng.random() < 0.3 else predicates)
            return text if rng.random() < 0.65 else f"(not {text})"
        if pick < 0.8:
            word = rng.choice(["and", "and", "or", "imply"])
            return f"({word} {formula(scope, predicates, depth - 1)} {formula(scope, predicates, depth - 1)})"
        declared, inner = quantified(scope)
        text = f"({rng.choice(['exists', 'forall'])} {declared} {formula(inner, predicates, depth - 1)})"
        return text if rng.random() < 0.8 else f"(not {text})"

    changing = {name: kinds for name, kinds in BASIC.items() if name != "edge" and rng.random() < 0.85} or {"p": ()}

    def effect(scope, depth):
        pick = rng.random() if depth else 0
        if pick < 0.65:
            return atom(scope, changing) if rng.random() < 0.6 else f"(not {atom(scope, changing)})"
        if pick < 0.85:
            return f"(when {formula(scope, readable, 1)} {effect(scope, 0)})"
        declared, inner = quantified(scope)
        return f"(forall {declared} (when {formula(inner, readable, 1)} {effect(inner, 0)}))"

    readable, rules = dict(BASIC), ""
    if derived:
        ball, thing = {**OBJECTS, "?x": "ball"}, {**OBJECTS, "?x": "thing"}
        rules = f"""
          (:derived (linked ?x - thing) {formula(thing, BASIC, 1)})
          (:derived (linked ?x - thing) (exists (?y - ball) (and (edge ?y ?x) (linked ?y) {formula(thing, BASIC, 0)})))
          (:derived (fine ?x - ball) {formula(ball, {"linked": ("thing",), "r": ("thing",), "p": ()}, 2)})"""
        readable |= {"linked": ("thing",), "fine": ("ball",)}
    actions = []
    for number in range(rng.randint(3, 6)):
        parameters = {f"?p{index}": rng.choice(["ball", "thing"]) for index in range(rng.randint(0, 2))}
        scope = {**OBJECTS, **parameters}
        effects = [effect(scope, 1) for _ in range(rng.randint(1, 3))]
        if chance and rng.random() < 0.6:
            effects.append(f"(probabilistic {rng.choice([0.3, 0.6])} {effect(scope, 1)} 0.25 {effect(scope, 1)})")
        if costs:
            effects.append(f"(increase (total-cost) {rng.randint(1, 5)})")
        actions.append(f"""(:action act{number}
            :parameters ({" ".join(f"{name} - {kind}" for name, kind in parameters.items())})
            :precondition (and {" ".join(formula(scope, readable, rng.choice([0, 0, 2])) for _ in range(2))})
            :effect (and {" ".join(effects)}))""")
    signatures = [
        f"({name} {' '.join(f'?x{index} - {kind}' for index, kind in enumerate(kinds))})"
        for name, kinds in readable.items()
    ]
    domain = f"""(define (domain random) (:requirements :adl)
      (:types thing - object ball - thing) (:constants a b - ball c - thing)
      (:predicates {" ".join(signatures)}) {rules} {" ".join(actions)})"""
    goal = " ".join(formula(OBJECTS, rng.choice([changing, readable]), rng.choice([0, 0, 1])) for _ in range(3))
    problem = f"""(define (problem random) (:domain random)
      (:init {" ".join(str(fact) for fact in FACTS if rng.random() < 0.4)}) (:goal (and {goal}))
      {"(:metric minimize (total-cost))" * costs})"""
    return domain, problem


FACTS = [
    Fact(name, args)
    for name, kinds in BASIC.items()
    for args in itertools.product(
        *([o for o, kind in OBJECTS.items() if wanted in (kind, "thing")] for wanted in kinds)
    )
]


def parse(domain_text, problem_text):
    domain = parse_domain(domain_text)
    return domain, parse_problem(problem_text, domain)


class Oracle:
    def __init__(self, domain, problem):
        self.domain, self.problem = domain, problem
        self._closed, self._objects = {}, {}
        self.actions = [
            Action(schema.name, tuple(binding.values()))
            for schema in domain.actions.values()
            for binding in self.bindings(schema.parameters, {})
        ]

    def bindings(self, parameters, outer):
        if parameters not in self._objects:
            self._objects[parameters] = [objects_for(p, self.domain, self.problem) for p in parameters]
        for args in itertools.product(*self._objects[parameters]):
            yield outer | {parameter.name: arg for parameter, arg in zip(parameters, args, strict=True)}

    def _true(self, formula, binding, facts):
        if isinstance(formula, Atom):
            fact = formula.bound(binding)
            return fact.args[0] == fact.args[1] if fact.predicate == "=" else fact in facts
        if isinstance(formula, Not):
            return not self._true(formula.part, binding, facts)
        if isinstance(formula, And | Or):
            values = (self._true(part, binding, facts) for part in formula.parts)
        else:
            values = (self._true(formula.part, inner, facts) for inner in self.bindings(formula.parameters, binding))
        return any(values) if isinstance(formula, Or | Exists) else all(values)

    def holds(self, formula, state, binding=None):
        if state not in self._closed:
            facts = set(state)
            for rules in self.domain.derived.values():  # The random domains define these from the bottom up.
                size = -1
                while size < (size := len(facts)):
                    for rule in rules:
                        for inner in self.bindings(rule.parameters, {}):
                            if self._true(rule.body, inner, facts):
                                facts.add(Fact(rule.predicate, tuple(inner.values())))
            self._closed[state] = facts
        return self._true(formula, binding or {}, self._closed[state])

    def results(self, action, state):
        """(probability, cost, next state) for each outcome, or nothing if the action does not apply."""
        schema = self.domain.actions[action.skill]
        outer = {parameter.name: arg for parameter, arg in zip(schema.parameters, action.args, strict=True)}
        results = []
        for outcome in schema.outcomes if self.holds(schema.precondition, state, outer) else ():
            changes = {True: set(), False: set()}
            for effect in outcome.effects:
                for binding in self.bindings(effect.parameters, outer):
                    if self.holds(effect.condition, state, binding):
                        changes[effect.value].add(effect.atom.bound(binding))
            cost = sum(outcome.costs) if self.problem.minimize_cost else 1
            results.append((outcome.probability, cost, state - changes[False] | changes[True]))
        return results

    def valid(self, plan, state):
        for action in plan:
            if not (results := self.results(action, state)):
                return False
            state = results[0][2]
        return self.holds(self.problem.goal, state)

    def shortest(self, state, step=lambda action, before, after: after):
        """The length of a shortest plan, or None. `step` may change the next state, or forbid the move with None."""
        layer, seen = [state], {state}
        for length in itertools.count():
            if any(self.holds(self.problem.goal, state) for state in layer):
                return length
            following = {
                step(action, state, after)
                for state in layer
                for action in self.actions
                for _, _, after in self.results(action, state)
            }
            if not (layer := following - seen - {None}):
                return None
            seen |= layer
