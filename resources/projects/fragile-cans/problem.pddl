(define (problem fetch-the-green-can)
  (:domain fragile-cans)
  (:objects target sturdy1 sturdy2 sturdy3 sturdy4 sturdy5 sturdy6
            delicate1 delicate2 delicate3 delicate4 delicate5 delicate6 delicate7 delicate8 - item
            table - table
            bin - bin)
  (:init (delicate delicate1) (delicate delicate2) (delicate delicate3) (delicate delicate4)
         (delicate delicate5) (delicate delicate6) (delicate delicate7) (delicate delicate8))
  (:goal (holding target))
  (:metric minimize (total-cost)))
