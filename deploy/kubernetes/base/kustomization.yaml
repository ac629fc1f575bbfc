apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, network-policies.yaml, nats.yaml, aggregator.yaml, optimizer.yaml, models.yaml]

configMapGenerator:
  - name: settings
    literals:
      - COGFRONT_NATS=tls://nats:4222
      - COGFRONT_CREDENTIALS=/etc/cogfront/credentials.toml
      - COGFRONT_TLS_CA=/etc/cogfront/ca.crt
      - COGFRONT_MONITOR=0.0.0.0:9100
