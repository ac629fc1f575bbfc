apiVersion: v1
kind: Namespace
metadata:
  name: cogfront
  labels:
    pod-security.kubernetes.io/enforce: restricted
    # Enforcement looks only at pods. Without this, a Deployment that breaks the rules is accepted without a word.
    pod-security.kubernetes.io/warn: restricted
