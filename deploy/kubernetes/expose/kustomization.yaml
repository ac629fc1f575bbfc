# Lets labs dial in from outside the cluster. The broker itself insists on TLS and a password.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [nats-public.yaml]
