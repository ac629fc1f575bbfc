;;;; Connects the model in paired.lisp to cogfront.
(load (sb-ext:native-pathname (format nil "~a/lisp/act-r.lisp" (sb-ext:posix-getenv "COGFRONT_ADAPTERS"))))
(cogfront:load-act-r)
(load "paired.lisp")

(defun predict (params request)
  (declare (ignore params)) ; rt, lf, ans and *encoding* are set already
  (let* ((pairs (cogfront:field request "settings" "pairs"))
         (trials (cogfront:field request "design" "trial"))
         (passes (one-participant pairs (reduce #'max trials)))
         (rows (map 'list (lambda (trial) (nth (1- trial) passes)) trials)))
    (list (cons "accuracy" (loop for correct in rows collect (/ (length correct) pairs)))
          (cons "latency" (loop for correct in rows collect (and correct (/ (reduce #'+ correct) (length correct))))))))

(cogfront:serve-act-r #'predict)
