;;;; Turns a Common Lisp function into a cogfront model. It needs SBCL and nothing else.
;;;;
;;;;   ;; model.lisp, with command = ["sbcl", "--script", "model.lisp"] in the model's .toml
;;;;   (load (sb-ext:native-pathname (format nil "~a/lisp/cogfront.lisp" (sb-ext:posix-getenv "COGFRONT_ADAPTERS"))))
;;;;
;;;;   (defun predict (params request)
;;;;     (let ((rate (cogfront:field params "rate")))
;;;;       (list (cons "recall" (map 'list (lambda (delay) (exp (- (* rate delay))))
;;;;                                 (cogfront:field request "design" "delay"))))))
;;;;
;;;;   (cogfront:serve #'predict)
;;;;
;;;; The function is called once for each run, with *RANDOM-STATE* seeded. PARAMS and REQUEST are alists keyed by
;;;; strings, which FIELD reads. A real parameter is a double-float and a simplex a vector of them. REQUEST has "design"
;;;; (a vector for each column), "rows", "settings", "tables", "key", "inputs", "measures", "simulate", "experiment",
;;;; "seed" and "run". True is T; false and an empty cell are NIL. Runs share the design, so do not change it.
;;;;
;;;; Return an alist from each measure's name to a list or vector with a number for each design row, or NIL where this
;;;; run has no value. (cogfront:fail "why") or any error fails the run. (cogfront:refuse "why") rejects the design.

(defpackage :cogfront
  (:use :common-lisp)
  (:export #:serve #:field #:fail #:refuse))

(in-package :cogfront)

(define-condition failure (simple-error) ())
(define-condition refusal (simple-error) ())

(defun fail (control &rest arguments)
  "End this run with no predictions. The reason is formatted as by FORMAT."
  (error 'failure :format-control control :format-arguments arguments))

(defun refuse (control &rest arguments)
  "Say that the model cannot take this experiment, and how to fix that."
  (error 'refusal :format-control control :format-arguments arguments))

(defun field (object &rest names)
  "Follow NAMES down through nested alists. A name that is missing gives NIL."
  (dolist (name names object)
    (setf object (cdr (assoc name object :test #'string=)))))

;;; JSON

(defun read-json-string (in)
  (flet ((read-code () (parse-integer (map-into (make-string 4) (lambda () (read-char in))) :radix 16)))
    (with-output-to-string (out)
      (loop for char = (read-char in)
            until (char= char #\")
            do (when (char= char #\\)
                 (setf char (read-char in))
                 (setf char (case char
                              (#\n #\Newline) (#\t #\Tab) (#\r #\Return) (#\b #\Backspace) (#\f #\Page)
                              (#\u (let ((code (read-code)))
                                     (when (<= #xD800 code #xDBFF) ; the first half of a surrogate pair
                                       (read-char in)
                                       (read-char in)
                                       (setf code (+ #x10000 (ash (- code #xD800) 10) (- (read-code) #xDC00))))
                                     (code-char code)))
                              (t char))))
               (write-char char out)))))

(defun read-json-word (in)
  (let ((word (coerce (loop until (find (peek-char nil in) ",]} ") collect (read-char in)) 'string)))
    (cond ((string= word "true") t)
          ((member word '("false" "null" "NaN") :test #'string=) nil)
          ((string= word "Infinity") sb-ext:double-float-positive-infinity)
          ((string= word "-Infinity") sb-ext:double-float-negative-infinity)
          (t (let ((*read-default-float-format* 'double-float) (*read-eval* nil) (*read-base* 10))
               (values (read-from-string word)))))))

(defun read-json (in)
  (flet ((read-items (end read-item)
           (read-char in)
           (loop for next = (peek-char t in)
                 when (find next (list end #\,)) do (read-char in)
                 until (char= next end)
                 collect (funcall read-item))))
    (case (peek-char t in)
      (#\{ (read-items #\} (lambda () (cons (prog1 (read-json in) (peek-char #\: in) (read-char in)) (read-json in)))))
      (#\[ (coerce (read-items #\] (lambda () (read-json in))) 'vector))
      (#\" (read-char in) (read-json-string in))
      (t (read-json-word in)))))

(defun json-string (text)
  (with-output-to-string (out)
    (write-char #\" out)
    (loop for char across text
          do (if (or (char< char #\Space) (find char "\"\\") (<= #xD800 (char-code char) #xDFFF))
                 (format out "\\u~4,'0x" (char-code char))
                 (write-char char out)))
    (write-char #\" out)))

;;; Numbers travel as the base64 of their bytes, which is exact and much quicker than printing them.

(deftype doubles () '(simple-array double-float (*)))

(declaim (type simple-base-string *digits*))
(defparameter *digits* (coerce "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/" 'simple-base-string))

(defun decode-doubles (text)
  (declare (simple-string text))
  (let ((numbers (make-array (floor (* 3 (length text)) 32) :element-type 'double-float))
        (digit-values (make-array 128 :element-type '(unsigned-byte 6) :initial-element 0)))
    (dotimes (value 64) (setf (aref digit-values (char-code (char *digits* value))) value))
    (flet ((digit (index) (aref digit-values (char-code (char text index)))))
      (sb-sys:with-pinned-objects (numbers)
        (dotimes (index (* 8 (length numbers)) numbers)
          (multiple-value-bind (first skipped) (floor (* 8 index) 6)
            (setf (sb-sys:sap-ref-8 (sb-sys:vector-sap numbers) index)
                  (ldb (byte 8 (- 4 skipped)) (logior (ash (digit first) 6) (digit (1+ first)))))))))))

(defun encode-doubles (numbers)
  (declare (type doubles numbers))
  (let* ((size (* 8 (length numbers)))
         (text (make-string (* 4 (ceiling size 3)) :element-type 'base-char :initial-element #\=)))
    (sb-sys:with-pinned-objects (numbers)
      (flet ((octet (index) (if (< index size) (sb-sys:sap-ref-8 (sb-sys:vector-sap numbers) index) 0)))
        (declare (inline octet))
        (dotimes (index (ceiling (* 4 size) 3) text)
          (let ((first (ash (* 6 index) -3)) (skipped (logand (* 6 index) 7)))
            (setf (char text index)
                  (char *digits* (ldb (byte 6 (- 10 skipped)) (logior (ash (octet first) 8) (octet (1+ first))))))))))))

;;; Runs

(defun read-params (layout numbers at)
  (loop for (name kind size options) in layout
        for value = (aref numbers at)
        collect (cons name (ecase kind
                             (:real value)
                             (:integer (round value))
                             (:choice (field (aref options (round value)) "value"))
                             (:simplex (subseq numbers at (+ at size)))))
        do (incf at size)))

(defun store-predictions (predictions measures rows values at)
  "Copy one run's predictions into VALUES from AT on, and return the places that have no value."
  (declare (type doubles values) (fixnum at))
  (unless (and (listp predictions) (every #'consp predictions))
    (fail "the predictions are not an alist of values by measure name"))
  (let ((absent '()))
    (loop for measure across measures
          for entry = (or (assoc measure predictions :test #'equal)
                          (assoc measure predictions :test #'string-equal)
                          (fail "no prediction for the measure '~a'" measure))
          for given = (if (realp (cdr entry)) (list (cdr entry)) (cdr entry))
          do (unless (= (length given) rows)
               (fail "'~a' has ~d values, but the design has ~d rows" measure (length given) rows))
             (map nil (lambda (value)
                        (typecase value
                          (null (push at absent))
                          (real (setf (aref values at) (coerce value 'double-float)))
                          (t (fail "'~a' holds something other than numbers" measure)))
                        (incf at))
                  given))
    absent))

(defun call-run (function explain)
  "Return NIL, or else why FUNCTION failed and, if EXPLAIN, where."
  (handler-bind ((error (lambda (condition)
                          (unless (typep condition 'refusal)
                            (return-from call-run
                              (values (let ((*print-pretty* nil) (*print-length* 8)) (princ-to-string condition))
                                      (with-output-to-string (out)
                                        (when (and explain (not (typep condition 'failure)))
                                          (sb-debug:print-backtrace :stream out :count 10 :print-thread nil)))))))))
    (funcall function)
    nil))

(defun run-batch (function setup count numbers)
  "Return the keys of the answer, as JSON."
  (let* ((layout (loop for entry across (field setup "parameters")
                       collect (list (field entry "name") (intern (string-upcase (field entry "kind")) :keyword)
                                     (field entry "size") (field entry "options"))))
         (measures (field setup "measures"))
         (rows (field setup "rows"))
         (cells (* rows (length measures)))
         (values (make-array (* count cells) :element-type 'double-float :initial-element 0d0))
         (absent '())
         (failures '()))
    (dotimes (position count)
      (let* ((at (* position (/ (length numbers) count)))
             (seed (round (aref numbers at)))
             (request (list* (cons "seed" seed) (cons "run" (round (aref numbers (1+ at)))) setup)))
        (setf *random-state* (sb-ext:seed-random-state seed))
        (multiple-value-bind (reason log)
            (call-run (lambda ()
                        (let ((predictions (funcall function (read-params layout numbers (+ at 2)) request)))
                          (setf absent (nconc (store-predictions predictions measures rows values (* position cells))
                                              absent))))
                      (null failures))
          (when reason
            (push (list position (json-string reason) (json-string log)) failures)))))
    (list (format nil "\"absent\":[~{~d~^,~}],\"failures\":[~{{~{\"position\":~d,\"reason\":~a,\"log\":~a~}}~^,~}]"
                  absent (nreverse failures))
          ",\"values\":\"" (encode-doubles values) "\"")))

(defun serve (function)
  "Answer cogfront's requests with FUNCTION until the input ends."
  (let ((in (sb-sys:make-fd-stream 0 :input t :input-buffer-p t :buffering :full :external-format :latin-1))
        (out (sb-sys:make-fd-stream 1 :output t :buffering :full :external-format :utf-8))
        (*standard-input* (make-concatenated-stream)) ; a model that prompts must not eat a request
        (setup nil))
    (loop while (peek-char t in nil)
          do (let* ((message (read-json in))
                    (numbers (field message "numbers"))
                    (parts (progn
                             (read-line in nil)
                             (setf setup (or (field message "setup") setup))
                             (handler-case
                                 (if numbers
                                     (run-batch function setup (field message "count") (decode-doubles numbers))
                                     (list "\"batches\":1"))
                               (refusal (refusal) (list "\"refused\":" (json-string (princ-to-string refusal))))))))
               (finish-output *standard-output*)
               (finish-output *error-output*)
               (format out "~%{\"id\":~d," (field message "id"))
               (dolist (part parts) (write-string part out))
               (format out "}~%")
               (finish-output out)))))
