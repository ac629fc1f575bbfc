;;;; The 21 blocks and what physically happens when they are put together. Nothing here is random or mental.
;;;;
;;;; A layer of each size from 6 down to 2 has four blocks, and the top has size 1. A block has a joint (a peg or a
;;;; hole) on one side and a half (half a peg or half a hole) on the next. A peg block and a hole block make a pair.
;;;; If their halves are alike, these form the pair's own peg or hole, and two such pairs make a layer.

(in-package #:tower)

(defconstant +largest+ 6)
(defconstant +top-size+ 1)

(defstruct piece
  (kind :block :type (member :block :pair :layer :top))
  (size 0 :type (integer 0 6))                        ; of its largest block
  (joint nil :type (member nil :peg :hole :mixed))    ; :mixed is half a peg beside half a hole
  (half nil :type (member nil :peg :hole))
  (parts '() :type list)
  (flush t :type boolean))                            ; are all its outer edges flush?

(defmethod print-object ((piece piece) stream)
  (format stream "~(~a-~d~@[/~a~]~@[/half-~a~]~:[/uneven~;~]~)"
          (piece-kind piece) (piece-size piece) (piece-joint piece) (piece-half piece) (piece-flush piece)))

(defun all-blocks ()
  (cons (make-piece :kind :top :size +top-size+)
        (loop for size from (1+ +top-size+) to +largest+
              nconc (loop for (joint half) in '((:peg :peg) (:hole :peg) (:peg :hole) (:hole :hole))
                          collect (make-piece :size size :joint joint :half half)))))

(defstruct (world (:conc-name nil))
  (on-table (all-blocks) :type list)
  (in-hands '() :type list)
  (on-tower '() :type list))  ; the highest first

(declaim (type world *world*))
(defvar *world* (make-world))

;;; Fitting. One piece can be turned about the joint's axis. TURN counts quarter turns, and 0 is upright.

(defun opposite (joint)
  (ecase joint (:peg :hole) (:hole :peg)))

(defun obstructed-p (a b turn)
  "Does something protrude in the way? A piece on its side strikes the other, and so does a peg that meets no hole."
  (declare (fixnum turn))
  (or (oddp turn)
      (eq (piece-joint a) :mixed)
      (eq (piece-joint b) :mixed)
      (and (eq (piece-joint a) :peg) (eq (piece-joint b) :peg))))

(defun flush-p (a b turn)
  "Would all the outer edges be flush?"
  (and (eql turn 0) (= (piece-size a) (piece-size b)) (piece-flush a) (piece-flush b)))

(defun join (a b turn)
  "The construction that two blocks or two pairs make, or NIL if they do not hold together."
  (unless (or (obstructed-p a b turn) (eq (piece-joint a) (piece-joint b)))
    (let ((pair (eq (piece-kind a) :block)))
      (make-piece :kind (if pair :pair :layer)
                  :size (max (piece-size a) (piece-size b))
                  :joint (and pair (if (eq (piece-half a) (piece-half b)) (piece-half a) :mixed))
                  :parts (list a b)
                  :flush (flush-p a b turn)))))

(defun correct-p (piece)
  "Could this be part of the finished tower?"
  (and (piece-flush piece) (not (eq (piece-joint piece) :mixed))))

(defun stacking-fault (piece)
  "Why putting PIECE on the tower next would spoil it, or NIL."
  (cond ((not (correct-p piece)) "built a layer wrongly")
        ((/= (piece-size piece) (- +largest+ (length (on-tower *world*)))) "skipped a layer")))
