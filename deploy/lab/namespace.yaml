apiVersion: v1
kind: Namespace
metadata:
  name: cogfront-lab
  labels:
    cogfront/role: lab # the broker's NetworkPolicy admits these
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
