# The balancer must pass TCP through: NATS greets a client before TLS begins, so it cannot end TLS for the broker.
apiVersion: v1
kind: Service
metadata:
  name: nats-public
spec:
  type: LoadBalancer
  selector: {app.kubernetes.io/name: nats}
  ports: [{name: client, port: 4222}]
  # loadBalancerSourceRanges: [192.0.2.0/24]   # the labs' addresses, if they are known
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats-public
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: nats}}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 4222}]
