;;;; The two simulated hands: the only way in which productions change the world.

(in-package #:tower)

(defun held ()
  "The piece that was picked up or made last."
  (first (in-hands *world*)))

(defun pick-up (piece)
  (assert (member piece (on-table *world*)) () "~a is not on the table." piece)
  (assert (< (length (in-hands *world*)) 2) () "Both hands are full.")
  (note "    picks up ~a" piece)
  (setf (on-table *world*) (delete piece (on-table *world*) :test #'eq))
  (push piece (in-hands *world*))
  (encode piece :hands))

(defun put-down ()
  "Empty both hands."
  (dolist (piece (shiftf (in-hands *world*) '()))
    (note "    puts down ~a" piece)
    (push piece (on-table *world*))
    (encode piece :table)))

(defun push-together (turn)
  "Try to join the two pieces in the hands. Return the construction, or NIL if they do not hold."
  (destructuring-bind (a b) (in-hands *world*)
    (let ((construction (join a b turn)))
      (count-one tally-attempts)
      (unless (and construction (correct-p construction))
        (count-one tally-errors))
      (note "    ~:[they do not join~;makes ~:*~a~]" construction)
      (when construction
        (setf (in-hands *world*) (list construction))
        (encode construction :hands))
      construction)))

(defun pull-apart ()
  "Split the construction that is held, leaving a part in each hand."
  (destructuring-bind (construction) (in-hands *world*)
    (unless (correct-p construction)
      (count-one tally-taken-apart))
    (note "    takes apart ~a" construction)
    (setf (in-hands *world*) (copy-list (piece-parts construction)))))

(defun stack ()
  "Put the piece that is held on the tower. A wrong or misplaced one fails the run."
  (destructuring-bind (piece) (shiftf (in-hands *world*) '())
    (note "    stacks ~a" piece)
    (setf (run-failure *run*) (stacking-fault piece))
    (push piece (on-tower *world*))
    (close-tally)))
