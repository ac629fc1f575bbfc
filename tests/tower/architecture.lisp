(in-package #:tower)

(setf *productions* '())
(define-goal toy (count 0))
(define-production better (toy :start :p 0.9 :c 2) :then ((incf count)))
(define-production worse (toy :start :p 0.8 :c 2 :module :optional) :then (nil))
(define-production blocked (toy :start) :if (minusp count) :then (nil))
(define-production recall (toy :ask) :retrieve (:colour :red) :then ((pop-goal (chunk-name chunk))))
(define-production look (toy :ask :c 10 :effort :eye) :then ((pop-goal :looked)))
(define-production reach (toy :reach :effort :hand) :then (nil))

(defun fired (step &rest options)
  (setf *goals* (list (toy-goal :step step)))
  (production-name (cycle (apply #'load-productions options))))

(deftest gain-is-p-g-minus-c
  (assert (= 16 (production-gain (first *productions*)))))

(deftest without-noise-the-best-match-fires
  (setf (egn *parameters*) 0d0)
  (assert (loop repeat 100 always (eq (fired :start) 'better)))
  (assert (= 1 (toy-goal-count (first *goals*)))))

(deftest egn-is-the-variance-of-logistic-noise
  ;; The difference of two standard logistic variables has the distribution function below.
  (setf (egn *parameters*) 6d0)
  (let* ((x (/ 2 (/ (sqrt 18d0) pi)))
         (expected (/ (* (exp x) (- (exp x) x 1)) (expt (- (exp x) 1) 2))))
    (assert (near expected (/ (loop repeat 40000 count (eq (fired :start) 'better)) 40000) 0.008))))

(deftest a-module-can-be-left-out
  (setf (egn *parameters*) 100d0)
  (assert (loop repeat 100 always (eq (fired :start :without :optional) 'better))))

(deftest each-effort-takes-its-time
  (fired :start)
  (assert (near (now) 0.05d0))
  (fired :reach)
  (assert (near (now) 0.6d0)))

(deftest a-failed-retrieval-takes-time-and-passes-to-the-next-production
  (assert (eq (fired :ask) 'look))
  (assert (near (now) (+ 0.7d0 0.2d0))))

(deftest a-subgoal-returns-its-result
  (remember :apple :colour :red)
  (setf *goals* (list (toy-goal)))
  (push-goal (toy-goal :step :ask) :then :reach)
  (cycle (load-productions))
  (assert (equal (list (goal-step (first *goals*)) (goal-result (first *goals*))) '(:reach :apple))))

(deftest an-impasse-is-an-error
  (signals (fired :nowhere)))
