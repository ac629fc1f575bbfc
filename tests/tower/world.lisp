(in-package #:tower)

(deftest there-are-21-blocks
  (assert (equal (loop for size from 1 to 6 collect (count size (all-blocks) :key #'piece-size)) '(1 4 4 4 4 4))))

(deftest only-ten-pairs-are-correct
  (assert (= 10 (loop for (a . others) on (rest (all-blocks))
                      sum (loop for b in others
                                sum (loop for turn below 4 for pair = (join a b turn)
                                          count (and pair (correct-p pair))))))))

(deftest turning-obstructs-or-spoils-the-edges
  (let ((a (a-block 4 :peg :peg)) (b (a-block 4 :hole :peg)))
    (assert (and (piece-flush (join a b 0)) (not (join a b 1)) (not (piece-flush (join a b 2))) (not (join a b 3))))))

(deftest like-joints-do-not-hold
  (assert (not (join (a-block 4 :peg :peg) (a-block 4 :peg :hole) 0)))
  (assert (not (join (a-block 4 :hole :peg) (a-block 4 :hole :hole) 0))))

(deftest a-mixed-pair-is-flush-but-leads-nowhere
  (let ((pair (join (a-block 4 :peg :peg) (a-block 4 :hole :hole) 0)))
    (assert (and (piece-flush pair) (not (correct-p pair)) (not (join pair (a-pair 4 :hole) 0))))))

(deftest an-uneven-pair-spoils-its-layer
  (assert (not (correct-p (join (join (a-block 4 :peg :peg) (a-block 3 :hole :peg) 0) (a-pair 4 :hole) 0)))))

(deftest stacking-needs-the-next-size-and-a-correct-layer
  (assert (not (stacking-fault (a-layer 6))))
  (assert (equal (stacking-fault (a-layer 5)) "skipped a layer"))
  (assert (equal (stacking-fault (a-layer 6 2)) "built a layer wrongly")))
