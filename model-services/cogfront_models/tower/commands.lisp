;;;; The commands of explore.lisp.

(in-package #:tower)

(defparameter *table-2*
  '(("Genotype 1" 16 :egn 2d0 :flush-accuracy 0.9d0 :rt 3d0 :dat 0.065d0 :eye 0.095d0 :hand 0.95d0)
    ("Genotype 2" 19 :egn 2d0 :flush-accuracy 0.95d0 :rt 3d0 :dat 0.065d0 :eye 0.095d0 :hand 0.95d0)
    ("Genotype 3" 18 :check-flush nil :egn 2d0 :obstruction-accuracy 0.75d0 :rt 6d0 :dat 0.08d0 :eye 0.085d0
     :hand 0.8d0)
    ("Siegler (Jones)" 67 :egn 6d0)
    ("Adult" 10))
  "Tor & Ritter's settings: a name, the tries that 10 finished sets of three took, and what differs from the adult.")

(defun build-with-seed (seed parameters &key trace)
  (let ((*random-state* (sb-ext:seed-random-state seed)))
    (build-tower parameters :trace trace)))

(defun print-trace (&rest options &key (seed 1) &allow-other-keys)
  (let ((run (build-with-seed seed (apply #'make-parameters :allow-other-keys t options) :trace *standard-output*)))
    (unless (run-failure run)
      (format t "~%layer~{~13@a~}~%" (mapcar #'car *measures*))
      (dolist (row *rows*)
        (format t "~a~{~13,1f~}~%" row (loop for (name) in *measures* collect (measure run name row)))))))

(defun print-table (&key (towers 10000))
  (format t "| Setting | Towers finished of ~d | Tries for 10 sets of three | The paper's tries | Eye and hand |~%"
          towers)
  (format t "| --- | --- | --- | --- | --- |~%")
  (loop for (name published . options) in *table-2*
        for parameters = (apply #'make-parameters options)
        do (loop for seed from 1 to towers
                 for run = (build-with-seed seed parameters)
                 count (not (run-failure run)) into finished
                 sum (share-of-eye-and-hand run) into share
                 finally (format t "| ~a | ~d | ~:[never~;~:*~,1f~] | ~d | ~d% |~%" name finished
                                 (and (plusp finished) (/ 10 (expt (/ finished towers) 3)))
                                 published (round (* 100 share) towers)))))

(defparameter *commands*
  '(("trace" print-trace
     ("seed" (integer 0)) ("check_flush" boolean) ("egn" (real 0 100)) ("flush_accuracy" (real 0 1))
     ("obstruction_accuracy" (real 0 1)) ("rt" (real -10 20))
     ("dat" (real 0.001d0 5)) ("hand" (real 0.001d0 5)) ("eye" (real 0.001d0 5)))
    ("table" print-table ("towers" (integer 1)))))

(defun usage-error (control &rest arguments)
  (format *error-output* "explore.lisp: ~?~%" control arguments)
  (sb-ext:exit :code 2))

(defun parse-option (word options)
  "Turn name=value into a keyword and its value."
  (let* ((split (or (position #\= word) (length word)))
         (name (subseq word 0 split))
         (text (subseq word (min (1+ split) (length word))))
         (type (second (or (assoc name options :test #'string=)
                           (usage-error "there is no option '~a'. Use one of ~{~a~^, ~}."
                                        name (mapcar #'car options)))))
         (value (cond ((string= text "true") t)
                      ((string= text "false") nil)
                      ((every (lambda (char) (find char "0123456789.-+e")) text)
                       (let ((*read-default-float-format* 'double-float))
                         (or (ignore-errors (read-from-string text)) text)))
                      (t text))))
    (unless (typep value type)
      (if (eq type 'boolean)
          (usage-error "~a must be true or false, not '~a'." name text)
          (usage-error "~a must be a ~:[number from ~f to ~f~;whole number from ~d up~*~], not '~a'."
                       name (eq (first type) 'integer) (second type) (third type) text)))
    (list (intern (string-upcase (substitute #\- #\_ name)) :keyword)
          (if (and (consp type) (eq (first type) 'real)) (coerce value 'double-float) value))))

(defun run-command (words)
  (destructuring-bind (function &rest options)
      (rest (or (assoc (first words) *commands* :test #'equal)
                (usage-error "give 'trace [seed=N] [PARAMETER=VALUE ...]' or 'table [towers=N]'.")))
    (apply function (loop for word in (rest words) append (parse-option word options)))))
