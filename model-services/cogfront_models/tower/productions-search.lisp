;;;; Productions that examine pieces, and that find one and pick it up.

(in-package #:tower)

;;; Examining takes a fixation on the outline and one on each of two faces. It returns the piece's chunk.

(define-production look-at-outline (examine :start :effort :eye)
  :then ((next :joint)))

(define-production look-at-joint (examine :joint :effort :eye)
  :then ((next :half)))

(define-production look-at-other-face (examine :half :effort :eye)
  :then ((pop-goal (examine piece))))

;;; Seeking returns the piece, held, or NIL if there is none. At :judge, RESULT is the chunk of the piece in question.
;;; Memory saves looks twice: it can supply a suitable piece, and it can rule out one that was seen before.

(defun has-features-p (chunk joint half)
  (and (or (null joint) (eq joint (slot chunk :joint)))
       (or (null half) (eq half (slot chunk :half)))))

(defun suits-p (chunk size joint half)
  (and (eql size (slot chunk :size)) (has-features-p chunk joint half)))

(define-production recall-suitable-piece (seek :start)
  :retrieve (:size size :kind kind :place :table :joint joint :half half)
  :then ((setf result chunk)
         (next :judge)))

(define-production scan-table (seek :start :c 2 :effort :eye)
  :then ((setf unvisited (candidates kind size))
         (next :scan)))

(define-production attend-to-next-piece (seek :scan)
  :if unvisited
  :then ((setf candidate (pop unvisited))
         (next :attend)))

(define-production nothing-suitable (seek :scan)
  :if (not unvisited)
  :then ((pop-goal nil)))

(define-production recognise-piece (seek :attend)
  :retrieve (:piece candidate)
  :then ((setf result chunk)
         (next :judge)))

(define-production examine-piece (seek :attend :c 2)
  :then ((push-goal (examine-goal :piece candidate) :then :judge)))

(define-production take-piece (seek :judge :effort :hand)
  :if (suits-p result size joint half)
  :then ((pick-up (slot result :piece))
         (pop-goal (held))))

(define-production pass-over-piece (seek :judge)
  :if (not (suits-p result size joint half))
  :then ((next :scan)))

(define-production make-do-with-near-size (seek :judge :p 0.75 :c 0.5 :effort :hand)
  :if (and (not (eql size (slot result :size))) (has-features-p result joint half))
  :then ((pick-up (slot result :piece))
         (pop-goal (held))))
