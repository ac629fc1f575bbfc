;;;; Not ACT-R: a few functions with the names and habits of those that the adapter uses, so that it can be tested alone.
;;;; As in ACT-R, a reset restores the defaults and then runs the model's own settings, and a bad value is only reported.

(defstruct generator state)
(defvar *defaults* '((:v . t) (:lf . 1.0) (:ans . nil) (:trace-detail . medium)))
(defvar *values* '())
(defvar *model* nil)
(defvar *model-code* nil)
(defvar *clock* 0)

(defun create-random-module (name)
  (declare (ignore name))
  (make-generator :state (make-random-state t)))

(defvar *default-random-module* (create-random-module nil))

(defun random-module-params (module setting)
  (assert (plusp (second setting)))
  (setf (generator-state module) (sb-ext:seed-random-state (second setting))))

(defun valid-parameter-name (name) (or (eq name :seed) (assoc name *defaults*)))
(defun mp-models () (and *model* '(only)))
(defun with-model-fct (model forms) (declare (ignore model)) (mapc #'eval forms))
(defun get-module-fct (name) (assert (eq name 'random-module)) *model*)
(defun act-r-random (limit) (random limit (generator-state *model*)))
(defun value-of (name) (cdr (assoc name *values*)))

(defun test-and-set-parameter-value (name value)
  (cond ((eq name :seed) (random-module-params *model* (cons :seed value)))
        ((and (eq name :lf) (minusp value)) :invalid-value)
        (t (push (cons name value) *values*) value)))

(defun sgp-fct (settings)
  (loop for (name value) on settings by #'cddr collect (test-and-set-parameter-value name value)))

(defun print-error-message (stream condition &rest flags)
  (declare (ignore flags))
  (princ condition stream))

(defun run-event (function)
  (handler-case (funcall function)
    (error (condition) (format t "Warning: ~/print-error-message/~%" condition))))

(shadow 'reset)

(defun reset ()
  (setf *clock* 0)
  (loop for (name . value) in *defaults* do (sgp-fct (list name value)))
  (sgp-fct *model-code*)
  t)

(defun define-stand-in (&rest settings)
  (setf *model* (create-random-module 'only) *model-code* settings)
  (reset))
