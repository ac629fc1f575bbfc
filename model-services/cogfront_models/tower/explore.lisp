;;;; Runs the model without cogfront.
;;;;
;;;;   sbcl --script explore.lisp trace [seed=N] [egn=6 check_flush=false ...]   one run, step by step
;;;;   sbcl --script explore.lisp table [towers=N]                               Tor & Ritter's five settings

(load (make-pathname :name "load" :defaults *load-truename*))
(tower-loader:load-model (tower-loader:source "commands"))
(tower::run-command (rest sb-ext:*posix-argv*))
