(define (problem peanut-butter-on-bread)
  (:domain bimanual-spread)
  (:objects left right - arm
            table - support
            jar - container
            lid - lid
            knife - knife
            bread - food)
  ; Spatial facts, such as (on jar table), follow from the scene.
  (:init (lid-of lid jar)
         (has-paste jar))
  (:goal (covered bread)))
