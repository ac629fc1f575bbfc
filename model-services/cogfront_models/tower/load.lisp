;;;; Loads the model, compiled. The compiled file is kept in the user's cache under a digest of the text that it was
;;;; made from, so it is never stale, and it appears by a rename, so processes may start together.

(require :sb-md5)

(defpackage #:tower-loader
  (:use #:common-lisp)
  (:export #:load-model #:source))

(in-package #:tower-loader)

(defparameter *folder* *load-truename*)

(defparameter *files*
  '("package" "parameters"
    "clock" "memory" "architecture"
    "world" "measures" "eye" "hands"
    "goals" "productions-tower" "productions-search" "productions-fit"
    "simulation"))

(defun source (name)
  (make-pathname :name name :type "lisp" :defaults *folder*))

(defun read-text (path)
  (with-open-file (in path :external-format :utf-8)
    (let ((text (make-string (file-length in))))
      (subseq text 0 (read-sequence text in)))))

(defun cache-file (text)
  (let* ((given (sb-ext:posix-getenv "XDG_CACHE_HOME"))
         (cache (if (plusp (length given))
                    (sb-ext:native-pathname (format nil "~a/" given))
                    (merge-pathnames ".cache/" (user-homedir-pathname))))
         (digest (sb-md5:md5sum-string (concatenate 'string (lisp-implementation-version) (machine-type) text)
                                       :external-format :utf-8)))
    (merge-pathnames (format nil "cogfront/tower-~(~{~2,'0x~}~).fasl" (coerce digest 'list)) cache)))

(defun compile-text (text target)
  (let* ((name (format nil "draft-~36r" (random (expt 2 64) (make-random-state t))))
         (draft (make-pathname :name name :type "lisp" :defaults (ensure-directories-exist target)))
         (compiled (make-pathname :type "fasl" :defaults draft)))
    (unwind-protect
         (progn
           (with-open-file (out draft :direction :output :external-format :utf-8)
             (write-string text out))
           (when (nth-value 2 (compile-file draft :output-file compiled :external-format :utf-8 :verbose nil))
             (error "The model does not compile."))
           (rename-file compiled target))
      (mapc #'delete-file (remove-if-not #'probe-file (list draft compiled))))))

(defun load-model (&rest more-files)
  "Load the model and then MORE-FILES. A damaged cache is made again; without a usable one, load the sources."
  (let* ((files (append (mapcar #'source *files*) more-files))
         (text (format nil "~{~a~%~}" (mapcar #'read-text files)))
         (compiled (cache-file text)))
    (handler-bind ((sb-kernel:redefinition-warning #'muffle-warning))
      (or (ignore-errors (load compiled))
          (ignore-errors (compile-text text compiled) (load compiled))
          (with-compilation-unit ()
            (dolist (file files) (load file :external-format :utf-8)))))))
