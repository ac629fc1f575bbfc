;;;; The context model (Medin & Schaffer 1978). Replace CONTEXT with your own function.
(load (sb-ext:native-pathname (format nil "~a/lisp/cogfront.lisp" (sb-ext:posix-getenv "COGFRONT_ADAPTERS"))))

(defun context (params request)
  (let* ((w (cogfront:field params "w"))
         (c (cogfront:field params "c"))
         (guess (cogfront:field params "guess"))
         (categories (cogfront:field request "design" "category"))
         (attributes (loop for name in '("a0" "a1" "a2" "a3") collect (cogfront:field request "design" name))))
    (labels ((distance (i j)
               (loop for x in attributes and weight across w sum (* weight (abs (- (aref x i) (aref x j))))))
             (similarity (i label)
               (loop for category across categories and j from 0
                     when (equal category label) sum (exp (- (* c (distance i j)))))))
      (list (cons "p_a" (loop for i below (length categories)
                              for to-a = (similarity i "A") and to-b = (similarity i "B")
                              collect (+ (/ guess 2) (* (- 1 guess) (/ to-a (+ to-a to-b))))))))))

(cogfront:serve #'context)
