;;;; The Tower of Nottingham model. load.lisp lists its files in reading order.

(defpackage #:tower
  (:use #:common-lisp))

(in-package #:tower)
