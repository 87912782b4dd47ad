(define (problem fetch-the-green-can)
  (:domain pick-and-place)
  (:objects target can1 can2 can3 can4 can5 can6 can7 can8
            can9 can10 can11 can12 can13 can14 can15 - item
            table - support)
  (:init)
  (:goal (holding target)))
