# Scales workers on the length of their queue. It needs KEDA, and a Prometheus that scrapes the aggregator.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [scaled-objects.yaml]

patches:
  - target: {kind: ScaledObject}
    patch: |
      - {op: add, path: /spec/triggers/0/metadata/serverAddress, value: "http://prometheus.monitoring.svc:9090"}
      - {op: add, path: /spec/minReplicaCount, value: 0}
      - {op: add, path: /spec/maxReplicaCount, value: 20}
