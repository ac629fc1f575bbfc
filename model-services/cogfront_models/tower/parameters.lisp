;;;; The eight parameters of Tor & Ritter's Table 1. The defaults are the adult of their Table 2.

(in-package #:tower)

(defstruct (parameters (:conc-name nil))
  (check-flush t :type boolean)                  ; Piaget: are the rules for imagining flush edges loaded?
  (egn 0.4d0 :type double-float)                 ; Siegler: variance of the noise in expected gain
  (flush-accuracy 1d0 :type double-float)        ; Siegler: chance of imagining the edges rightly
  (obstruction-accuracy 1d0 :type double-float)  ; Siegler: chance of imagining an obstruction rightly
  (rt 0d0 :type double-float)                    ; Pascual-Leone: retrieval threshold
  (dat 0.05d0 :type double-float)                ; Kail: seconds for a production's action
  (hand 0.55d0 :type double-float)               ; Kail: seconds for one that moves the hands
  (eye 0.2d0 :type double-float))                ; Kail: seconds for one that moves the eye

(declaim (type parameters *parameters*))
(defvar *parameters* (make-parameters))
