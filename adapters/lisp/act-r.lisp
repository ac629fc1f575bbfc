;;;; Runs your own ACT-R 7 model, in your own ACT-R installation, as a cogfront model. See docs/act-r.md.
;;;;
;;;;   (load (sb-ext:native-pathname (format nil "~a/lisp/act-r.lisp" (sb-ext:posix-getenv "COGFRONT_ADAPTERS"))))
;;;;   (cogfront:load-act-r)        ; from the folder that $ACTR_HOME names
;;;;   (load "my-model.lisp")       ; define-model, and the code of the experiment
;;;;   (cogfront:serve-act-r (lambda (params request) (list (cons "latency" (one-participant)))))

(load (merge-pathnames "cogfront.lisp" *load-truename*))

(in-package :cogfront)

(export '(load-act-r serve-act-r))

(defvar *pinned* '() "The values, by sgp name, that this run gets whatever the model asks for.")
(defvar *trouble* nil "The first thing to go wrong in this run. ACT-R itself only warns, and carries on.")

(defun note-trouble (control argument)
  (setf *trouble* (or *trouble* (let ((*print-pretty* nil)) (format nil control argument)))))

(defun fail-on-trouble ()
  (when *trouble* (fail "~a" *trouble*)))

(defun load-act-r (&optional (folder (sb-ext:posix-getenv "ACTR_HOME")))
  "Load the single-threaded ACT-R, which needs no Quicklisp and opens no port."
  (let ((loader (and folder (probe-file (sb-ext:native-pathname
                                         (format nil "~a/load-single-threaded-act-r.lisp" folder))))))
    (unless loader
      (format *error-output* "ACT-R was not found. Set ACTR_HOME to the folder that holds ~
                              load-single-threaded-act-r.lisp.~%")
      (sb-ext:exit :code 1))
    ;; ACT-R compiles itself into its own folder, so workers that start together must take turns.
    (with-open-file (lock loader)
      (sb-alien:alien-funcall (sb-alien:extern-alien "flock" (function sb-alien:int sb-alien:int sb-alien:int))
                              (sb-sys:fd-stream-fd lock) 2)
      (let ((*package* (find-package :cl-user)) (*standard-output* (make-broadcast-stream)))
        (handler-bind (((or warning sb-ext:compiler-note) #'muffle-warning))
          (load loader))))))

(defun act-r-symbol (name)
  (let ((symbol (find-symbol (string name) :cl-user)))
    (unless (and symbol (or (fboundp symbol) (boundp symbol)))
      (error "ACT-R 7 is not loaded, or this version of it lacks ~a. Call (cogfront:load-act-r) first." name))
    symbol))

(defun act-r (name &rest arguments)
  (apply (act-r-symbol name) arguments))

(defun seed-module (module)
  "Seed one of ACT-R's generators from Lisp's, which has the run's seed."
  (act-r :random-module-params module (list :seed (1+ (random #xfffffffe)) 0))
  module)

(defun hook-into-act-r ()
  ;; Every reset runs the model's own SGP again, so values are substituted where ACT-R sets them.
  (sb-int:encapsulate (act-r-symbol :test-and-set-parameter-value) 'cogfront
                      (lambda (set name value)
                        (let ((pinned (assoc name *pinned*)))
                          (cond ((eq name :seed) value)
                                ((not pinned) (funcall set name value))
                                (t (let ((result (funcall set name (cdr pinned))))
                                     (when (eq result :invalid-value)
                                       (note-trouble "ACT-R rejected the value of ~s" name))
                                     result))))))
  ;; A model that is defined during a run would be seeded from the clock.
  (sb-int:encapsulate (act-r-symbol :create-random-module) 'cogfront
                      (lambda (create name) (seed-module (funcall create name))))
  ;; ACT-R catches every Lisp error in an event or a command, and prints it with this.
  (sb-int:encapsulate (act-r-symbol :print-error-message) 'cogfront
                      (lambda (print stream condition &rest more)
                        (note-trouble "~a" condition)
                        (apply print stream condition more))))

(defun find-target (name targets package)
  "The sgp keyword or the variable that a parameter sets, or NIL."
  (let ((given (assoc name targets :test #'string=))
        (keyword (intern (string-upcase name) :keyword))
        (variable (find-symbol (format nil "*~:@(~a~)*" name) package)))
    (cond (given (when (and (keywordp (cdr given)) (not (act-r :valid-parameter-name (cdr given))))
                   (refuse "ACT-R has no parameter ~s. Correct :targets." (cdr given)))
                 (cdr given))
          ((act-r :valid-parameter-name keyword) keyword)
          ((and variable (boundp variable) (eq (symbol-package variable) package)) variable))))

(defun set-parameters (params targets package)
  (loop for (name . given) in params
        for target = (find-target name targets package)
        for value = (if (floatp given) (coerce given 'single-float) given) ; as if typed in the model
        do (cond ((keywordp target)
                  (push (cons target (if (stringp value) (intern (string-upcase value) package) value)) *pinned*))
                 (target (setf (symbol-value target) value)))))

(defun call-in-each-model (function)
  (dolist (model (act-r :mp-models))
    (act-r :with-model-fct model `((funcall ,function)))))

(defun serve-act-r (function &key targets trace)
  "Like SERVE, but before each run set the parameters, seed ACT-R and reset it.
A parameter named lf sets :lf if ACT-R has that, or else the variable *lf* if there is one. TARGETS says otherwise:
((\"noise\" . :ans) (\"pause\" . *study-time*)). With TRACE, the model's own :v stands."
  (hook-into-act-r)
  (let ((package *package*))
    (serve (lambda (params request)
             (setf *pinned* (if trace '() (list (cons :v nil)))
                   *trouble* nil)
             (set-parameters params targets package)
             (seed-module (symbol-value (act-r-symbol :*default-random-module*)))
             (call-in-each-model (lambda () (seed-module (act-r :get-module-fct 'cl-user::random-module))))
             (act-r :reset)
             (fail-on-trouble)
             (prog1 (funcall function params request)
               (fail-on-trouble))))))
