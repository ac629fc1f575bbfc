;;;; The entry point that model.toml starts.

(load (make-pathname :name "load" :defaults *load-truename*))

(tower-loader:load-model
 (sb-ext:native-pathname (format nil "~a/lisp/cogfront.lisp" (sb-ext:posix-getenv "COGFRONT_ADAPTERS")))
 (tower-loader:source "service"))

(cogfront:serve #'tower::predict)
