(define (domain bimanual-spread)
  (:requirements :typing :negative-preconditions :equality)
  (:types arm support item - object
          lid graspable - item
          container knife - graspable
          food - object)
  (:predicates
    (empty ?a - arm)
    (holding ?a - arm ?i - item)
    (on ?i - item ?s - support)
    (lid-of ?l - lid ?c - container)
    (off ?l - lid)
    (has-paste ?c - container)
    (loaded ?k - knife)
    (covered ?f - food))

  (:action grasp
    :parameters (?a - arm ?i - graspable ?s - support)
    :precondition (and (empty ?a) (on ?i ?s))
    :effect (and (holding ?a ?i) (not (empty ?a)) (not (on ?i ?s))))

  ; The lid is unscrewed and set down beside the jar.
  (:action open
    :parameters (?a - arm ?holder - arm ?c - container ?l - lid)
    :precondition (and (empty ?a) (holding ?holder ?c) (lid-of ?l ?c) (not (off ?l)))
    :effect (off ?l))

  (:action scoop
    :parameters (?a - arm ?holder - arm ?k - knife ?c - container ?l - lid)
    :precondition (and (holding ?a ?k) (holding ?holder ?c) (lid-of ?l ?c) (off ?l) (has-paste ?c))
    :effect (loaded ?k))

  (:action spread
    :parameters (?a - arm ?k - knife ?f - food)
    :precondition (and (holding ?a ?k) (loaded ?k))
    :effect (covered ?f))

  ; Not needed when all goes well. It frees a hand that a failed skill left full.
  (:action put-down
    :parameters (?a - arm ?i - item ?s - support)
    :precondition (holding ?a ?i)
    :effect (and (empty ?a) (on ?i ?s) (not (holding ?a ?i)))))
