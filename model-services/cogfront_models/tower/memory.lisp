;;;; The architecture's declarative memory: chunks whose activation decays, and retrieval above a threshold.

(in-package #:tower)

(defconstant +base-level+ 5.5d0 "The activation of a chunk that was used once, a second ago.")
(defconstant +activation-noise+ 0.8d0 "The scale of the logistic noise added at each retrieval.")
(defconstant +latency-factor+ 0.7d0 "F in the latency F exp(-f A).")
(defconstant +latency-exponent+ 0.1d0 "f in the latency F exp(-f A).")
(defconstant +youngest-use+ 0.05d0 "Seconds. A use counts as at least this old, which keeps activation finite.")

(defstruct chunk
  name
  (slots '() :type list)  ; a property list
  (uses '() :type list))  ; the times at which it was encoded or retrieved

(declaim (type list *memory*))
(defvar *memory* '())

(declaim (inline slot))
(defun slot (chunk name)
  (loop for (key value) on (chunk-slots chunk) by #'cddr
        when (eq key name) return value))

(defun remember (name &rest slots)
  "Encode a chunk. One that already has this name takes the new slots and is strengthened."
  (let ((chunk (or (loop for known in *memory* when (eq (chunk-name known) name) return known)
                   (first (push (make-chunk :name name) *memory*)))))
    (setf (chunk-slots chunk) slots)
    (push (now) (chunk-uses chunk))
    chunk))

(declaim (inline base-activation retrieval-latency))

(defun base-activation (chunk)
  "Base-level learning with a decay of 0.5: the constant plus ln of the sum of age^-0.5 over the chunk's uses."
  (let ((now (now)) (strength 0d0))
    (declare (double-float strength))
    (dolist (use (chunk-uses chunk))
      (incf strength (/ (sqrt (the (double-float (0d0)) (max +youngest-use+ (- now (the double-float use))))))))
    (+ +base-level+ (log (the (double-float (0d0)) strength)))))

(defun retrieval-latency (activation)
  (declare (double-float activation))
  (* +latency-factor+ (exp (- (* +latency-exponent+ activation)))))

(defun retrieve (&rest pattern)
  "The most active chunk that has these slot values and reaches the threshold, or NIL. A value of NIL asks nothing.
A failure takes as long as a retrieval at the threshold."
  (declare (dynamic-extent pattern))
  (let ((best nil) (highest (rt *parameters*)))
    (declare (double-float highest))
    (dolist (chunk *memory*)
      (when (loop for (name value) on pattern by #'cddr
                  always (or (null value) (eql value (slot chunk name))))
        (let ((activation (+ (base-activation chunk) (logistic-noise +activation-noise+))))
          (when (>= activation highest)
            (setf best chunk highest activation)))))
    (spend :retrieving (retrieval-latency highest))
    (cond (best (push (now) (chunk-uses best))
                (note "    recalls ~a (activation ~,2f)" (chunk-name best) highest))
          (t (note "    recalls nothing")))
    best))
