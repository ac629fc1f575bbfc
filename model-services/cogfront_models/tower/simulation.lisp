;;;; One simulated participant builds one tower.

(in-package #:tower)

(defparameter *all-productions* (load-productions))
(defparameter *preoperational-productions* (load-productions :without :flush-check))

(defun build-tower (parameters &key trace)
  "Run the productions until the tower stands or the run fails, and return the run. TRACE is a stream or NIL.
Chance comes from *RANDOM-STATE*. Nothing else passes from one run to the next."
  (let* ((*parameters* parameters)
         (*trace* trace)
         (*clock* (make-clock))
         (*memory* '())
         (*world* (make-world))
         (*run* (make-run))
         (*goals* (list (tower-goal)))
         (productions (if (check-flush parameters) *all-productions* *preoperational-productions*)))
    (loop while (and *goals* (not (run-failure *run*)))
          do (cycle productions))
    (note "~:[finished~;failed: ~:*~a~]" (run-failure *run*))
    *run*))
