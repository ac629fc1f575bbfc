# A lab's workers. Copy this folder, add credentials.toml and ca.crt from the organiser, and edit this file.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# A namespace of the lab's own: whoever can start a pod in the organiser's can read the human data.
namespace: cogfront-lab
resources: [namespace.yaml, network-policy.yaml, workers.yaml]

images:
  - {name: model, newName: registry.example.org/my-model, newTag: "1"}
  - {name: cogfront, newName: registry.example.org/cogfront, newTag: 0.1.0}

configMapGenerator:
  - name: settings
    literals:
      - COGFRONT_NATS=tls://nats.cogfront.svc:4222 # from another cluster, the organiser's public address
      - COGFRONT_SLOTS=1 # raise the model's CPU limit with it
      - COGFRONT_DRAIN=25 # keep terminationGracePeriodSeconds above it

secretGenerator:
  - name: lab
    files: [credentials.toml, ca.crt]
