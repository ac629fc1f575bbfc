;;;; The task's goals and their slots. A tower needs layers, a layer pairs, and a pair a search and a fit.

(in-package #:tower)

(define-goal tower biggest)
(define-goal layer size)
(define-goal pair size)
(define-goal dismantle pieces)
(define-goal examine piece)

;; KIND, SIZE, JOINT and HALF describe what is wanted; NIL accepts anything.
(define-goal seek (kind :block) size joint half unvisited candidate)

;; The pieces come to hand at any TURN. TURNS counts how often they have been turned since.
(define-goal fit (turn (random 4)) (turns 0))
