# Every pod may reach DNS and the broker and nothing else, and only the scraper may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: every-pod
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {cogfront/role: monitoring}}
      ports: [{port: 9100}]
  egress:
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/name: nats}}
      ports: [{port: 4222}]
    # To any address, because a cluster's resolver may be on the node.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: nats}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector: {matchLabels: {cogfront/role: lab}}
      ports: [{port: 4222}]
