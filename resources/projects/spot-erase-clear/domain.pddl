(define (domain spot-erase)
  (:requirements :typing :negative-preconditions :conditional-effects)
  (:types place - object
          door support board item - place
          drawer - support)
  (:predicates
    (near ?p - place)
    (empty)
    (holding ?i - item)
    (on ?i - item ?s - support)
    (open ?p - place)
    (shut ?p - place)
    (unlocked ?d - door)
    (erased ?b - board))

  (:action go-to
    :parameters (?p - place)
    :effect (and (forall (?other - place) (not (near ?other))) (near ?p)))

  (:action open-drawer
    :parameters (?d - drawer)
    :precondition (and (near ?d) (empty) (not (open ?d)))
    :effect (and (open ?d) (not (shut ?d))))

  ; The robot pushes the door and walks through.
  (:action open-door
    :parameters (?d - door)
    :precondition (and (near ?d) (empty) (unlocked ?d) (not (open ?d)))
    :effect (and (open ?d) (not (shut ?d)) (forall (?p - place) (not (near ?p)))))

  (:action close-door
    :parameters (?d - door)
    :precondition (and (near ?d) (empty) (not (shut ?d)))
    :effect (and (shut ?d) (not (open ?d)) (forall (?p - place) (not (near ?p)))))

  (:action pick
    :parameters (?i - item ?s - support)
    :precondition (and (near ?i) (empty) (on ?i ?s))
    :effect (and (holding ?i) (not (empty)) (not (on ?i ?s))))

  (:action place
    :parameters (?i - item ?s - support)
    :precondition (and (near ?s) (holding ?i))
    :effect (and (on ?i ?s) (empty) (not (holding ?i))))

  (:action erase
    :parameters (?b - board ?i - item)
    :precondition (and (near ?b) (holding ?i))
    :effect (erased ?b)))
