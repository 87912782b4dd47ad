"""Small robot tasks, with the sort of conditions that are learned from geometry."""

import random

from planner.model.facts import Action, Fact, Literal
from planner.symbolic import ground
from tests.symbolic.oracle import parse

ROOMS = """(define (domain rooms)
  (:types door drawer board item room)
  (:constants here there - room)
  (:predicates (near ?x) (in ?r - room) (side ?x - object ?r - room) (empty) (holding ?i - item) (on ?i - item ?s)
               (surface ?s) (open ?x) (unlocked ?d - door) (erased ?b - board) (wipes ?i - item))
  (:action go-to :parameters (?x - object ?r - room)
    :precondition (and (in ?r) (side ?x ?r))
    :effect (and (forall (?y) (when (near ?y) (not (near ?y)))) (near ?x)))
  (:action open-drawer :parameters (?d - drawer) :precondition (and (near ?d) (empty)) :effect (open ?d))
  (:action open-door :parameters (?d - door ?from ?to - room)
    :precondition (and (near ?d) (empty) (unlocked ?d) (in ?from) (not (= ?from ?to)) (not (open ?d)))
    :effect (and (open ?d) (not (in ?from)) (in ?to) (not (near ?d))))
  (:action cross :parameters (?d - door ?from ?to - room)
    :precondition (and (open ?d) (in ?from))
    :effect (and (not (in ?from)) (in ?to) (forall (?y) (not (near ?y)))))
  (:action close-door :parameters (?d - door) :precondition (and (near ?d) (empty)) :effect (not (open ?d)))
  (:action pick :parameters (?i - item ?s)
    :precondition (and (near ?s) (empty) (on ?i ?s) (or (surface ?s) (open ?s)))
    :effect (and (holding ?i) (not (empty)) (not (on ?i ?s))))
  (:action place :parameters (?i - item ?s)
    :precondition (and (near ?s) (surface ?s) (holding ?i))
    :effect (and (on ?i ?s) (empty) (not (holding ?i))))
  (:action erase :parameters (?b - board ?i - item)
    :precondition (and (near ?b) (holding ?i) (wipes ?i) (forall (?d - door) (not (open ?d))))
    :effect (erased ?b)))"""

ERASE = """(define (problem erase) (:domain rooms)
  (:objects door - door drawer - drawer board - board eraser pen - item desk stool)
  (:init (in here) (empty) (unlocked door) (on eraser drawer) (on pen desk) (wipes eraser) (surface desk)
         (surface stool) (side door here) (side door there) (side drawer here) (side desk here) (side board there)
         (side stool there))
  (:goal (erased board)))"""

CANS = """(define (domain cans) (:types can)
  (:predicates (empty) (holding ?c - can) (standing ?c - can) (delicate ?c - can) (crushed ?c - can))
  (:functions (total-cost))
  (:action pick :parameters (?c - can) :precondition (and (empty) (standing ?c))
    :effect (and (holding ?c) (not (empty)) (not (standing ?c)) (increase (total-cost) 1)
                 (when (delicate ?c) (probabilistic 0.4 (crushed ?c)))))
  (:action place :parameters (?c - can) :precondition (and (holding ?c) (not (crushed ?c)))
    :effect (and (standing ?c) (empty) (not (holding ?c)) (increase (total-cost) 1)))
  (:action discard :parameters (?c - can) :precondition (and (holding ?c) (crushed ?c))
    :effect (and (empty) (not (holding ?c)) (increase (total-cost) 4))))"""


def cans(blockers, count=16, delicate=()):
    """Hold can 0. `blockers` gives, for a can, the sets of others of which one must be moved before it is picked."""
    domain, problem = parse(
        CANS if delicate else CANS.replace("(when (delicate ?c) (probabilistic 0.4 (crushed ?c)))", ""),
        f"""(define (problem cans) (:objects {" ".join(f"c{i}" for i in range(count))} - can)
          (:init (empty) {" ".join(f"(standing c{i})" for i in range(count))}
                 {" ".join(f"(delicate c{i})" for i in delicate)})
          (:goal (holding c0)) (:metric minimize (total-cost)))""",
    )
    unmoved = [Fact("unmoved", (f"c{i}",)) for i in range(count)]
    picks = [Action("pick", (f"c{i}",)) for i in range(count)]
    task = ground(domain, problem).extended(
        unmoved,
        {pick: [Literal(fact, False)] for pick, fact in zip(picks, unmoved, strict=True)},
        {picks[i]: [[[Literal(unmoved[j], False) for j in term] for term in terms]] for i, terms in blockers.items()},
    )
    return task, problem.init


def random_blockers(seed, count=16, terms=8):
    rng = random.Random(seed)
    return {
        can: [rng.sample(range(can + 1, count), rng.randint(*sizes)) for _ in range(rng.randint(1, terms))]
        for can in range(count // 2 + 1)
        for sizes in [(3, 6) if can == 0 else (1, 3)]
    }


def cheapest_clearing(blockers, price=lambda can: 1, count=16):
    """The least total price of a set of cans, can 0 included, that can be taken out one by one. By brute force."""
    best = {frozenset(): 0}
    for can in reversed(range(count)):
        terms = blockers.get(can, [[]])
        best |= {moved | {can}: cost + price(can) for moved, cost in best.items() if any(map(moved.issuperset, terms))}
    return min(cost for moved, cost in best.items() if 0 in moved)
