;;;; The architecture's procedural side: a goal stack, productions, and conflict resolution by expected gain.
;;;; It knows nothing of the task.

(in-package #:tower)

;;; Goals

(defstruct goal
  (step :start :type keyword)
  (result nil))  ; what the last subgoal returned

(declaim (type list *goals*))
(defvar *goals* '() "The goal stack. Productions see only its top.")

(defmacro define-goal (type &rest slots)
  "Define a type of goal, made by (TYPE-goal :slot value ...). Its productions use its slots as variables."
  (let ((name (intern (format nil "~a-GOAL" type))))
    `(progn
       (defstruct (,name (:include goal) (:constructor ,name)) ,@slots)
       (eval-when (:compile-toplevel :load-toplevel :execute)
         (setf (get ',type 'structure) ',name
               (get ',type 'slots)
               ',(loop for slot in (cons 'result slots)
                       for variable = (if (consp slot) (first slot) slot)
                       collect `(,variable (,(intern (format nil "~a-~a" name variable)) goal))))))))

(defun next (step)
  (setf (goal-step (first *goals*)) step))

(defun push-goal (subgoal &key then)
  "Work on SUBGOAL, and resume the present goal at the step THEN."
  (next then)
  (push subgoal *goals*))

(defun pop-goal (result)
  (pop *goals*)
  (when *goals*
    (setf (goal-result (first *goals*)) result)))

;;; Productions

(defconstant +goal-value+ 20d0 "G in the expected gain P G - C.")

(defstruct production
  (name nil :type symbol)
  (goal-type nil :type symbol)
  (step nil :type keyword)
  (gain 0d0 :type double-float)
  (effort :thinking :type (member :thinking :eye :hand))
  (module nil :type symbol)
  (test nil :type (or null function))
  (retrieval nil :type (or null function))
  (action nil :type function))

(defvar *productions* '() "Every production, in the order of definition.")

(defun add-production (production)
  (setf *productions* (append (remove (production-name production) *productions* :key #'production-name)
                              (list production))))

(defmacro define-production (name (goal-type step &key (p 1) (c 1) (effort :thinking) module) &key if retrieve then)
  "A rule for goals of GOAL-TYPE at STEP. It matches when IF is true, and then competes with the gain P G - C.
RETRIEVE is a pattern that memory must supply, as CHUNK, before the forms in THEN are carried out.
EFFORT says which of the three times it takes. MODULE names a group of rules that can be left out."
  (flet ((on-goal (arguments forms)
           `(lambda (goal ,@arguments)
              (declare (type ,(get goal-type 'structure) goal) (ignorable goal ,@arguments))
              (symbol-macrolet ,(get goal-type 'slots) ,@forms))))
    `(add-production
      (make-production :name ',name :goal-type ',(get goal-type 'structure) :step ,step
                       :gain ,(- (* (rationalize p) +goal-value+) (rationalize c)) :effort ,effort :module ,module
                       :test ,(and if (on-goal '() (list if)))
                       :retrieval ,(and retrieve (on-goal '() `((retrieve ,@retrieve))))
                       :action ,(on-goal '(chunk) then)))))

(defun load-productions (&key without)
  "Index the productions by goal type and step, leaving out the module WITHOUT."
  (let ((index '()))
    (dolist (production (reverse *productions*) index)
      (unless (and without (eq (production-module production) without))
        (push production (getf (getf index (production-goal-type production)) (production-step production)))))))

;;; The cycle

(defun conflict-set (goal productions)
  "The productions that match GOAL, from the highest noisy gain to the lowest."
  (let ((matching (loop for production in (getf (getf productions (type-of goal)) (goal-step goal))
                        for test = (production-test production)
                        when (or (null test) (funcall test goal)) collect production)))
    (if (rest matching)
        (let* ((scale (/ (sqrt (the (double-float 0d0) (* 3 (egn *parameters*)))) pi))  ; :egn is a variance
               (bids (loop for production in matching
                           collect (cons (+ (production-gain production) (logistic-noise scale)) production))))
          (setf bids (stable-sort bids (lambda (a b) (> (the double-float (car a)) (the double-float (car b))))))
          (note "  ~{~a~^ > ~}" (loop for (gain . production) in bids
                                      collect (format nil "~a ~,1f" (production-name production) gain)))
          (mapcar #'cdr bids))
        matching)))

(defun fire (production goal chunk)
  (let ((effort (production-effort production)))
    (spend effort (ecase effort
                    (:thinking (dat *parameters*))
                    (:eye (eye *parameters*))
                    (:hand (hand *parameters*)))))
  (note "~:@(~a~)" (production-name production))
  (funcall (production-action production) goal chunk))

(defun cycle (productions)
  "Fire the best production whose retrieval succeeds, and return it. Failed retrievals take time too."
  (let ((goal (first *goals*)))
    (dolist (production (conflict-set goal productions)
                        (error "No production can fire for ~a at the step ~a." (type-of goal) (goal-step goal)))
      (let* ((retrieval (production-retrieval production))
             (chunk (and retrieval (funcall retrieval goal))))
        (when (or chunk (null retrieval))
          (fire production goal chunk)
          (return production))))))
