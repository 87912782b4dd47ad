(define (domain fragile-cans)
  (:requirements :typing :negative-preconditions :conditional-effects :probabilistic-effects :action-costs)
  (:types item support - object
          table bin - support)
  (:predicates
    (empty)
    (holding ?c - item)
    (on ?c - item ?s - support)
    (delicate ?c - item)
    (crushed ?c - item))
  (:functions (total-cost))

  (:action pick
    :parameters (?c - item)
    :precondition (and (empty) (not (crushed ?c)))
    :effect (and (holding ?c) (not (empty)) (forall (?s - support) (not (on ?c ?s)))
                 (probabilistic 0.2 (when (delicate ?c) (crushed ?c)))
                 (increase (total-cost) 1)))

  (:action place
    :parameters (?c - item ?s - table)
    :precondition (and (holding ?c) (not (crushed ?c)))
    :effect (and (on ?c ?s) (empty) (not (holding ?c)) (increase (total-cost) 1)))

  ; A wasted can is dear, so the policy moves sturdy ones where it can.
  (:action discard
    :parameters (?c - item ?b - bin)
    :precondition (and (holding ?c) (crushed ?c))
    :effect (and (on ?c ?b) (empty) (not (holding ?c)) (increase (total-cost) 10))))
