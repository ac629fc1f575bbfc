;;;; The simulated eye. The periphery tells blocks from constructions and gives a rough size.
;;;; Only a fixation gives the true size and the features, and puts them in memory.

(in-package #:tower)

(defconstant +size-blur+ 0.8d0 "The periphery misjudges a size by up to this much, either way.")

(declaim (inline apparent-size))
(defun apparent-size (piece)
  (+ (piece-size piece) (- (random (* 2 +size-blur+)) +size-blur+)))

(defun biggest-looking ()
  (let ((biggest nil) (record 0d0))
    (declare (double-float record))
    (dolist (piece (on-table *world*) biggest)
      (let ((size (apparent-size piece)))
        (when (> size record)
          (setf biggest piece record size))))))

(defun bigger-than (piece)
  "A piece on the table that a direct comparison shows to be bigger, or NIL."
  (loop for other in (on-table *world*)
        when (> (piece-size other) (piece-size piece)) return other))

(defun candidates (kind size)
  "The pieces on the table that could be of this kind and size, the likeliest first."
  (declare (type (integer 0 6) size))
  (let ((glimpses (loop for piece in (on-table *world*)
                        when (and (eq (piece-kind piece) kind) (<= (abs (- (piece-size piece) size)) 1))
                          collect (cons (abs (- (apparent-size piece) size)) piece))))
    (mapcar #'cdr (stable-sort glimpses (lambda (a b) (< (the double-float (car a)) (the double-float (car b))))))))

(defun pairs-in-sight ()
  (remove :pair (append (in-hands *world*) (on-table *world*)) :key #'piece-kind :test-not #'eq))

(defun encode (piece place)
  "Put what is seen or felt of PIECE in memory. PLACE is :table or :hands."
  (remember piece :piece piece :size (piece-size piece) :kind (piece-kind piece) :place place
                  :joint (piece-joint piece) :half (piece-half piece)))

(defun examine (piece)
  "Take in what the fixations on PIECE showed, and return the chunk that describes it."
  (count-one tally-examined)
  (note "    examines ~a" piece)
  (encode piece (if (member piece (in-hands *world*)) :hands :table)))

(defun edges-look-flush-p (construction)
  "Real edges are seen without error, unlike imagined ones."
  (note "    sees ~:[uneven~;flush~] edges" (piece-flush construction))
  (piece-flush construction))
