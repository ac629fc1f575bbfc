;;;; Productions that fit the two pieces in the hands: imagine the result, push, inspect, take apart, turn.
;;;; The goal returns the construction, or NIL with the two pieces still held.

(in-package #:tower)

(defconstant +most-turns+ 7 "Enough to try each of the four ways twice.")

(defun imagine (question turn accuracy)
  "Answer QUESTION about the two held pieces without joining them. The answer is right with the chance ACCURACY."
  (destructuring-bind (a b) (in-hands *world*)
    (let* ((truth (funcall question a b turn))
           (answer (if (chance accuracy) truth (not truth))))
      (note "    imagines ~:[no~;yes~]~:[, wrongly~;~]" answer (eq answer truth))
      answer)))

;;; Imagining a fit needs the first piece in mind while the second is in view.

(define-production bring-other-piece-to-mind (fit :start)
  :retrieve (:piece (second (in-hands *world*)))
  :then ((next :obstruction)))

(define-production look-at-other-piece (fit :start :c 2)
  :then ((push-goal (examine-goal :piece (second (in-hands *world*))) :then :obstruction)))

(define-production just-try-it (fit :start :p 0.9 :c 0.5)
  :then ((next :push)))

(define-production check-for-obstruction (fit :obstruction)
  :then ((next (if (imagine #'obstructed-p turn (obstruction-accuracy *parameters*)) :imagine-turn :edges))))

(define-production check-for-flush-edges (fit :edges :module :flush-check)
  :then ((next (if (imagine #'flush-p turn (flush-accuracy *parameters*)) :push :imagine-turn))))

(define-production turn-piece-in-mind (fit :imagine-turn)
  :if (< turns +most-turns+)
  :then ((setf turn (mod (1+ turn) 4))
         (incf turns)
         (next :start)))

(define-production imagine-no-fit (fit :imagine-turn)
  :if (>= turns +most-turns+)
  :then ((pop-goal nil)))

(define-production ignore-edges (fit :edges :p 0.825 :c 0.5)
  :then ((next :push)))

;;; Acting, and looking at the outcome.

(define-production push-pieces-together (fit :push :effort :hand)
  :then ((next (if (push-together turn) :joined :turn))))

(define-production inspect-construction (fit :joined :effort :eye)
  :then ((next (if (edges-look-flush-p (held)) :accepted :uneven))))

(define-production accept-without-looking (fit :joined :p 0.775 :c 0.5)
  :then ((next :accepted)))

(define-production fit-done (fit :accepted)
  :then ((pop-goal (held))))

(define-production take-apart (fit :uneven :effort :hand)
  :then ((pull-apart)
         (next :turn)))

(define-production turn-piece (fit :turn :effort :hand)
  :if (< turns +most-turns+)
  :then ((setf turn (mod (1+ turn) 4))
         (incf turns)
         (next :start)))

(define-production abandon-fit (fit :turn)
  :if (>= turns +most-turns+)
  :then ((pop-goal nil)))
