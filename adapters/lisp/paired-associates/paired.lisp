;;;; An ACT-R model of paired-associate learning, and its task (Anderson 1981). Nothing here knows of cogfront.
;;;;
;;;; On each trial the participant sees a word, has 5 s to type its digit, and then sees the digit for 5 s. The task puts
;;;; what is seen straight into the goal buffer, so all perception is the one delay *ENCODING*.

(defvar *encoding* 0.3 "Seconds from a word's appearance until it is in the goal buffer.")
(defvar *answer* nil "The key typed on this trial, and when.")

(clear-all)

(define-model word-learner
  (sgp :esc t :bll 0.5 :rt -2 :lf 0.4 :ans 0.5 :ncnar nil :style-warnings nil)

  (chunk-type screen step word digit)
  (chunk-type association word digit)
  (define-chunks cued waiting shown)

  (p search-memory
     =goal> step cued word =word
   ==>
     =goal> step waiting
     +retrieval> word =word step nil)

  (p type-digit
     =goal> step waiting word =word
     =retrieval> word =word digit =digit
     ?manual> state free
   ==>
     +manual> cmd press-key key =digit
     -goal>)

  (p give-up
     =goal> step waiting
     ?retrieval> buffer failure
   ==>
     -goal>)

  (p study-pair
     =goal> step shown word =word digit =digit
     ?imaginal> state free buffer empty
   ==>
     +imaginal> word =word digit =digit
     -goal>)

  (p memorise
     =imaginal> word =word
   ==>
     -imaginal>))

(defun note-key (model key)
  (declare (ignore model))
  (setf *answer* (or *answer* (list key (mp-time)))))

(add-act-r-command "note-key" 'note-key)
(monitor-act-r-command "output-key" "note-key")

(defun show (&rest slots)
  "Show something for 5 s."
  (schedule-set-buffer-chunk 'goal (first (define-chunks-fct (list slots))) *encoding* :module 'goal :requested nil)
  (run-full-time 5))

(defun present-pair (word digit)
  "Return the latency of a correct answer, or NIL."
  (setf *answer* nil)
  (let ((start (mp-time)))
    (show 'step 'cued 'word word)
    (prog1 (and (equal (first *answer*) digit) (- (second *answer*) start))
      (show 'step 'shown 'word word 'digit digit))))

(defun one-participant (pairs trials)
  "For each pass through the list, the latencies of the correct answers."
  (install-device '("motor" "keyboard"))
  (let ((items (loop for n below pairs collect (list (format nil "word~d" n) (princ-to-string (mod n 10))))))
    (loop repeat trials
          collect (loop for (word digit) in (permute-list items)
                        when (present-pair word digit) collect it))))
