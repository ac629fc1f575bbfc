(in-package #:tower)

(deftest the-periphery-is-roughly-right
  (let ((sizes (loop repeat 500 collect (piece-size (biggest-looking)))))
    (assert (< 400 (count 6 sizes) 500)))
  (assert (equal (sort (mapcar #'piece-size (candidates :block 4)) #'<) '(3 3 3 3 4 4 4 4 5 5 5 5)))
  (assert (not (candidates :pair 4))))

(deftest examining-encodes-and-counts
  (let ((piece (a-block 3 :peg :hole)))
    (examine piece)
    (assert (eq piece (slot (retrieve :size 3 :joint :peg :half :hole :place :table) :piece)))
    (pick-up piece)
    (assert (not (retrieve :place :table)))
    (assert (= 1 (measure *run* "examined" "whole")))))

(deftest there-are-two-hands
  (pick-up (a-block 3 :peg :peg))
  (signals (pick-up (held)))
  (pick-up (a-block 3 :hole :peg))
  (signals (pick-up (a-block 2 :peg :peg))))

(deftest attempts-errors-and-taking-apart-are-counted
  (pick-up (a-block 3 :peg :peg))
  (pick-up (a-block 3 :hole :peg))
  (assert (not (push-together 1)))
  (push-together 2)
  (pull-apart)
  (push-together 0)
  (pull-apart)
  (assert (equal (loop for name in '("attempts" "errors" "taken_apart") collect (measure *run* name "whole"))
                 '(3 2 1))))

(deftest a-tally-closes-when-its-layer-is-stacked
  (loop for size in '(6 5) for seconds in '(3d0 4d0)
        do (spend :hand seconds)
           (push (a-layer size) (in-hands *world*))
           (stack))
  (assert (equal (loop for row in '("size6" "size5" "whole") collect (measure *run* "time" row)) '(3d0 4d0 7d0))))
