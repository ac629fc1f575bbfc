(in-package #:tower)

(defun pursue (goal &optional (productions *all-productions*))
  "Run GOAL to its end, and return the names of the productions that fired."
  (setf *goals* (list goal))
  (loop while (and *goals* (not (run-failure *run*))) collect (production-name (cycle productions))))

(defun count-blocks (pieces)
  (loop for piece in pieces sum (if (piece-parts piece) (count-blocks (piece-parts piece)) 1)))

(defun hold-partners ()
  (setf (egn *parameters*) 0d0)
  (pick-up (a-block 4 :peg :peg))
  (pick-up (a-block 4 :hole :peg)))

(deftest seeking-finds-the-block-or-ends
  (let ((wanted (a-block 4 :hole :peg)))
    (pursue (seek-goal :size 4 :joint :hole :half :peg))
    (assert (eq (held) wanted))
    (assert (member 'nothing-suitable (pursue (seek-goal :size 4 :joint :hole :half :peg))))))

(deftest a-remembered-block-needs-no-look
  (examine (a-block 4 :hole :peg))
  (assert (equal (pursue (seek-goal :size 4)) '(recall-suitable-piece take-piece))))

(deftest the-flush-check-avoids-an-upside-down-fit
  (hold-partners)
  (assert (not (member 'take-apart (pursue (fit-goal :turn 2)))))
  (assert (correct-p (held))))

(deftest without-the-flush-check-it-is-made-and-taken-apart
  (hold-partners)
  (assert (member 'take-apart (pursue (fit-goal :turn 2) *preoperational-productions*)))
  (assert (correct-p (held))))

(deftest dismantling-returns-all-the-blocks
  (pursue (layer-goal :size 5))
  (assert (eq (piece-kind (held)) :layer))
  (pursue (dismantle-goal :pieces (list (held))))
  (assert (= 21 (length (on-table *world*)))))

(deftest a-layer-built-too-early-waits-its-turn
  (pursue (layer-goal :size 5))
  (assert (member 'set-layer-aside (pursue (tower-goal :step :built :result (held)))))
  (assert (equal (mapcar #'piece-size (on-tower *world*)) '(1 2 3 4 5 6))))

(deftest with-no-blocks-left-patience-runs-out
  (setf (on-table *world*) '())
  (assert (subsetp '(no-block-left lose-patience) (pursue (layer-goal :size 4))))
  (assert (< 240 (now) 245)))

(deftest any-legal-setting-ends-with-21-blocks-and-every-production-has-a-use
  ;; Running out of blocks is too rare to meet by chance, and has its own test.
  (let ((unused (remove 'no-block-left (mapcar #'production-name *productions*))))
    (flet ((any (&rest values) (nth (random (length values)) values)))
      (dotimes (i 1500)
        (setf *clock* (make-clock) *memory* '() *world* (make-world) *run* (make-run)
              *parameters* (make-parameters :egn (any 0d0 9d0 30d0 100d0) :rt (any -10d0 5d0 20d0)
                                            :flush-accuracy (any 0d0 0.5d0 1d0) :hand (any 0.001d0 1d0 5d0)
                                            :obstruction-accuracy (any 0d0 0.5d0 1d0)))
        (dolist (name (pursue (tower-goal) (any *all-productions* *preoperational-productions*)))
          (setf unused (delete name unused)))
        (assert (= 21 (count-blocks (append (on-table *world*) (in-hands *world*) (on-tower *world*)))))))
    (assert (null unused) () "Never fired: ~a" unused)))
