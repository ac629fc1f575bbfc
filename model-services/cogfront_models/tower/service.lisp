;;;; Turns cogfront's request for a run into a tower, and the tower into predictions.

(in-package #:tower)

(defun design-rows (request)
  (let ((rows (or (cogfront:field request "design" "layer")
                  (cogfront:refuse "tower needs the design column 'layer', with rows among ~{~a~^, ~}." *rows*))))
    (loop for row across rows and number from 1
          collect (or (find row *rows* :test #'equal)
                      (cogfront:refuse "tower has no layer '~@[~a~]' (design row ~d). Use one of ~{~a~^, ~}."
                                       row number *rows*)))))

(defun trace-stream (request)
  (case (cogfront:field request "settings" "trace")
    ((t) *standard-output*)
    ((nil) nil)
    (otherwise (cogfront:refuse "tower's setting 'trace' must be true or false, without quotes."))))

(defun read-parameters (params)
  (flet ((value (name) (coerce (cogfront:field params name) 'double-float)))
    (make-parameters :check-flush (cogfront:field params "check_flush")
                     :egn (value "egn")
                     :flush-accuracy (value "flush_accuracy")
                     :obstruction-accuracy (value "obstruction_accuracy")
                     :rt (value "rt")
                     :dat (value "dat")
                     :hand (value "hand")
                     :eye (value "eye"))))

(defun predict (params request)
  (let* ((rows (design-rows request))
         (run (build-tower (read-parameters params) :trace (trace-stream request))))
    (when (run-failure run)
      (cogfront:fail "~a" (run-failure run)))
    (loop for (name) in *measures*
          collect (cons name (loop for row in rows collect (measure run name row))))))
