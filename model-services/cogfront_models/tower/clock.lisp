;;;; The architecture's simulated time, its noise and its trace.

(in-package #:tower)

(defstruct clock
  (thinking 0d0 :type double-float)
  (retrieving 0d0 :type double-float)
  (eye 0d0 :type double-float)
  (hand 0d0 :type double-float))

(declaim (type clock *clock*))
(defvar *clock* (make-clock))

(declaim (inline now spend logistic-noise chance))

(defun now ()
  (let ((clock *clock*))
    (+ (clock-thinking clock) (clock-retrieving clock) (clock-eye clock) (clock-hand clock))))

(defun spend (activity seconds)
  (declare (double-float seconds))
  (ecase activity
    (:thinking (incf (clock-thinking *clock*) seconds))
    (:retrieving (incf (clock-retrieving *clock*) seconds))
    (:eye (incf (clock-eye *clock*) seconds))
    (:hand (incf (clock-hand *clock*) seconds)))
  (values))

(defun logistic-noise (scale)
  (declare (double-float scale))
  (let ((p (max (random 1d0) double-float-epsilon)))
    (* scale (log (the (double-float (0d0)) (/ p (- 1 p)))))))

(defun chance (probability)
  (declare (double-float probability))
  (< (random 1d0) probability))

(defvar *trace* nil "The stream that a run is printed to, if any.")

(defmacro note (control &rest arguments)
  "Add a line to the trace. The arguments cost nothing when there is no trace."
  `(when *trace*
     (let ((*print-case* :downcase) (*print-pretty* nil))
       (format *trace* "~8,3f  ~?~%" (now) ,control (list ,@arguments)))))
