;;;; What an observer writes down. A layer's tally runs from the stacking of the layer below to its own stacking.

(in-package #:tower)

(defstruct tally
  (time 0d0 :type double-float)
  (attempts 0 :type fixnum)
  (errors 0 :type fixnum)
  (examined 0 :type fixnum)
  (taken-apart 0 :type fixnum))

(defstruct run
  (tallies (list (make-tally)) :type list)  ; the open one, then those of the stacked pieces from the highest down
  (opened 0d0 :type double-float)           ; when the open tally began
  (failure nil :type (or null string))
  (clock *clock* :type clock))

(declaim (type run *run*))
(defvar *run* (make-run))

(defmacro count-one (counter)
  `(incf (,counter (first (run-tallies *run*)))))

(defun time-on-layer ()
  (- (now) (run-opened *run*)))

(defun close-tally ()
  (setf (tally-time (first (run-tallies *run*))) (time-on-layer)
        (run-opened *run*) (now))
  (push (make-tally) (run-tallies *run*)))

(defparameter *measures*
  '(("time" . tally-time) ("attempts" . tally-attempts) ("errors" . tally-errors)
    ("examined" . tally-examined) ("taken_apart" . tally-taken-apart)))

(defparameter *rows* '("size6" "size5" "size4" "size3" "size2" "whole"))

(defun measure (run name row)
  "A finished run's value of one of *MEASURES* for one of *ROWS*. The whole includes placing the top."
  (let ((reader (cdr (assoc name *measures* :test #'string=)))
        (tallies (reverse (run-tallies run))))
    (if (string= row "whole")
        (reduce #'+ tallies :key reader)
        (funcall reader (nth (position row *rows* :test #'string=) tallies)))))

(defun share-of-eye-and-hand (run)
  (let ((*clock* (run-clock run)))
    (/ (+ (clock-eye *clock*) (clock-hand *clock*)) (now))))
