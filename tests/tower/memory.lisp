(in-package #:tower)

(deftest activation-follows-the-base-level-equation
  (let ((chunk (remember :a)))
    (spend :thinking 12d0)
    (remember :a)
    (spend :thinking 4d0)
    (assert (= 1 (length *memory*)))
    (assert (near (base-activation chunk) (+ 5.5d0 (log 0.75d0))))))

(deftest retrieval-matches-slots-and-strengthens
  (remember :a :colour :red :size 1)
  (remember :b :colour :red :size 2)
  (let ((chunk (retrieve :colour nil :size 2)))
    (assert (eq (chunk-name chunk) :b))
    (assert (= 2 (length (chunk-uses chunk)))))
  (assert (not (retrieve :colour :blue))))

(deftest the-chance-of-recall-is-logistic-in-the-threshold
  (setf (rt *parameters*) 6d0)
  (let ((recalled (loop repeat 20000
                        count (let ((*memory* '())) (remember :a) (spend :thinking 1d0) (retrieve)))))
    (assert (near (/ recalled 20000) (/ (1+ (exp (/ 0.5 0.8)))) 0.012))))

(deftest a-failure-takes-the-time-of-the-threshold
  (setf (rt *parameters*) 5d0)
  (retrieve :size 1)
  (assert (near (now) (* 0.7d0 (exp -0.5d0)))))
