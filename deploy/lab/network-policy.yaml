# The pods may reach DNS and a broker, in this cluster or another, and only the scraper may reach them.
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
      ports: [{port: 9100}, {port: 9101}]
  egress:
    - ports: [{port: 4222}, {port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
