;;;; Loads the model and runs one file of checks: sbcl --script harness.lisp MODEL-FOLDER FILE

(load (format nil "~a/load.lisp" (second sb-ext:*posix-argv*)))
(tower-loader:load-model)

(in-package #:tower)

(defmacro deftest (name &body body)
  "Run BODY at once in a fresh, seeded world."
  `(let* ((*random-state* (sb-ext:seed-random-state 1)) (*parameters* (make-parameters)) (*clock* (make-clock))
          (*memory* '()) (*world* (make-world)) (*run* (make-run)) (*goals* '()))
     (handler-case (progn ,@body (format t "ok ~a~%" ',name))
       (error (trouble) (format t "FAILED ~a: ~a~%" ',name trouble)))))

(defmacro signals (form)
  `(assert (nth-value 1 (ignore-errors ,form t))))

(defun near (a b &optional (tolerance 1d-9))
  (< (abs (- a b)) tolerance))

(defun a-block (size joint half)
  (find-if (lambda (piece)
             (and (= (piece-size piece) size) (eq (piece-joint piece) joint) (eq (piece-half piece) half)))
           (on-table *world*)))

(defun a-pair (size half)
  (join (a-block size :peg half) (a-block size :hole half) 0))

(defun a-layer (size &optional (turn 0))
  (join (a-pair size :peg) (a-pair size :hole) turn))

(load (third sb-ext:*posix-argv*))
