# The organiser's deployment. Run deploy/make-secrets first: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: cogfront
resources: [kubernetes/base]

components: []
# kubernetes/expose lets labs dial in from outside the cluster, and kubernetes/keda scales the workers.

images:
  - {name: cogfront, newName: registry.example.org/cogfront, newTag: 0.1.0}
  - {name: cogfront-tower, newName: registry.example.org/cogfront-tower, newTag: 0.1.0}
  - {name: nats, newName: nats, newTag: 2.9.25}

# Each name gets a digest of its contents, so applying a change restarts just the pods that use it.
secretGenerator:
  - name: nats
    files: [secrets/nats.conf, secrets/accounts.conf, secrets/tls.crt, secrets/tls.key]
  - name: aggregator
    files: [credentials.toml=secrets/aggregator.toml, secrets/ca.crt]
  - name: optimizer
    files: [credentials.toml=secrets/optimizer.toml, secrets/ca.crt]
  - name: lab-local
    files: [credentials.toml=secrets/lab-local.toml, secrets/ca.crt]
