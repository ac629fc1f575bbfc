;;;; Productions that choose the next layer, assemble it from two pairs and stack it.
;;;;
;;;; Where rules compete, P is the chance that the rule leads to the goal and C its cost, so the gain is 20 P - C.
;;;; A careful rule has the default gain of 19. Its short cut is cheaper but less sure, and wins only through
;;;; noise or when the careful rule's retrieval fails.

(in-package #:tower)

;;; The tower: always work on the biggest thing left.

(define-production look-for-biggest (tower :start :effort :eye)
  :then ((setf biggest (biggest-looking))
         (push-goal (examine-goal :piece biggest) :then :compare)))

(define-production compare-with-the-rest (tower :compare :effort :eye)
  :then ((let ((bigger (bigger-than biggest)))
           (if bigger
               (push-goal (examine-goal :piece (setf biggest bigger)) :then :compare)
               (next :chosen)))))

(define-production trust-first-impression (tower :compare :p 0.775 :c 0.5)
  :then ((next :chosen)))

(define-production start-layer (tower :chosen)
  :if (member (piece-kind biggest) '(:block :pair))
  :then ((push-goal (layer-goal :size (piece-size biggest)) :then :built)))

(define-production fetch-finished-piece (tower :chosen :effort :hand)
  :if (member (piece-kind biggest) '(:layer :top))
  :then ((pick-up biggest)
         (setf result biggest)
         (next :built)))

(define-production give-up (tower :built)
  :if (not result)
  :then ((setf (run-failure *run*) "gave up")))

(define-production look-over-layer (tower :built :effort :eye)
  :if result
  :then ((next (cond ((not (edges-look-flush-p (held))) :uneven)
                     ((bigger-than (held)) :too-early)
                     (t :ready)))))

(define-production stack-without-looking (tower :built :p 0.775 :c 0.5)
  :if result
  :then ((next :ready)))

(define-production reject-uneven-layer (tower :uneven)
  :then ((push-goal (dismantle-goal :pieces (list (held))) :then :start)))

(define-production set-layer-aside (tower :too-early :effort :hand)
  :then ((put-down)
         (next :start)))

(define-production stack-layer (tower :ready :effort :hand)
  :if (eq (piece-kind (held)) :layer)
  :then ((stack)
         (next :start)))

(define-production place-top (tower :ready :effort :hand)
  :if (eq (piece-kind (held)) :top)
  :then ((stack)
         (pop-goal t)))

;;; A layer: make a pair, lay it down, make another, and fit the two. It returns the layer, held, or NIL.

(defconstant +patience+ 240d0 "Seconds on one layer, after which the next setback ends the run.")

(define-production make-first-pair (layer :start)
  :then ((push-goal (pair-goal :size size) :then :first-made)))

(define-production lay-first-pair-down (layer :first-made :effort :hand)
  :if result
  :then ((put-down)
         (push-goal (pair-goal :size size) :then :second-made)))

(define-production first-pair-failed (layer :first-made)
  :if (not result)
  :then ((next :setback)))

(define-production seek-first-pair (layer :second-made)
  :if result
  :then ((push-goal (seek-goal :kind :pair :size size) :then :both-held)))

(define-production second-pair-failed (layer :second-made)
  :if (not result)
  :then ((next :setback)))

(define-production fit-pairs (layer :both-held)
  :if result
  :then ((push-goal (fit-goal) :then :fitted)))

(define-production first-pair-lost (layer :both-held)
  :if (not result)
  :then ((next :setback)))

(define-production layer-done (layer :fitted)
  :if result
  :then ((pop-goal result)))

(define-production pairs-do-not-fit (layer :fitted)
  :if (not result)
  :then ((next :setback)))

(define-production start-layer-again (layer :setback :effort :eye)
  :if (< (time-on-layer) +patience+)
  :then ((push-goal (dismantle-goal :pieces (pairs-in-sight)) :then :start)))

(define-production lose-patience (layer :setback)
  :if (>= (time-on-layer) +patience+)
  :then ((pop-goal nil)))

;;; A pair: take a block, choose a strategy for finding its partner, and fit the two. It returns the pair, or NIL.

(define-production seek-first-block (pair :start)
  :then ((push-goal (seek-goal :size size) :then :one-held)))

(define-production no-block-left (pair :one-held)
  :if (not result)
  :then ((pop-goal nil)))

(define-production seek-matching-partner (pair :one-held)
  :if result
  :retrieve (:piece (held))
  :then ((push-goal (seek-goal :size size :joint (opposite (slot chunk :joint)) :half (slot chunk :half))
                    :then :two-held)))

(define-production look-at-held-block (pair :one-held :c 2)
  :if result
  :then ((push-goal (examine-goal :piece (held)) :then :looked)))

(define-production seek-partner-of-seen-block (pair :looked)
  :then ((push-goal (seek-goal :size size :joint (opposite (slot result :joint)) :half (slot result :half))
                    :then :two-held)))

(define-production seek-partner-by-joint (pair :one-held :p 0.9 :c 0.5)
  :if result
  :retrieve (:piece (held))
  :then ((push-goal (seek-goal :size size :joint (opposite (slot chunk :joint))) :then :two-held)))

(define-production seek-partner-by-size (pair :one-held :p 0.8 :c 0.25)
  :if result
  :then ((push-goal (seek-goal :size size) :then :two-held)))

(define-production fit-blocks (pair :two-held)
  :if result
  :then ((push-goal (fit-goal) :then :fitted)))

(define-production no-partner-left (pair :two-held)
  :if (not result)
  :then ((pop-goal nil)))

(define-production pair-over (pair :fitted)
  :then ((pop-goal result)))

;;; Dismantling: reduce some constructions to blocks on the table.

(define-production clear-hands (dismantle :start :effort :hand)
  :if (held)
  :then ((put-down)))

(define-production pick-up-construction (dismantle :start :effort :hand)
  :if (and (not (held)) pieces)
  :then ((pick-up (pop pieces))
         (next :holding)))

(define-production break-up-construction (dismantle :holding :effort :hand)
  :then ((setf pieces (append (remove-if-not #'piece-parts (pull-apart)) pieces))
         (next :start)))

(define-production all-dismantled (dismantle :start)
  :if (and (not (held)) (not pieces))
  :then ((pop-goal t)))
