(define (problem erase-the-board)
  (:domain spot-erase)
  (:objects door - door
            drawer - drawer
            cabinet - support
            board - board
            eraser - item)
  (:init (unlocked door))
  (:goal (erased board)))
