(define (domain rig)
  (:requirements :typing)
  (:types item)
  (:predicates (holding ?i - item))
  (:action probe
    :parameters (?i - item)
    :effect (holding ?i)))
