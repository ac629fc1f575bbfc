# The aggregator keeps at most two tasks out for each slot, and a pod has one slot. With a threshold of one task for
# each pod, the pods double while more would help and settle at the real demand. A threshold of two would never add one.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: model-context}
spec:
  scaleTargetRef: {name: model-context}
  triggers:
    - type: prometheus
      metadata: {threshold: "1", query: 'max(cogfront_queue_tasks{lab="local",model="context"})'}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: model-prototype}
spec:
  scaleTargetRef: {name: model-prototype}
  triggers:
    - type: prometheus
      metadata: {threshold: "1", query: 'max(cogfront_queue_tasks{lab="local",model="prototype"})'}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: model-perceptron}
spec:
  scaleTargetRef: {name: model-perceptron}
  triggers:
    - type: prometheus
      metadata: {threshold: "1", query: 'max(cogfront_queue_tasks{lab="local",model="perceptron"})'}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: model-chrest}
spec:
  scaleTargetRef: {name: model-chrest}
  triggers:
    - type: prometheus
      metadata: {threshold: "1", query: 'max(cogfront_queue_tasks{lab="local",model="chrest"})'}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: model-gcm}
spec:
  scaleTargetRef: {name: model-gcm}
  triggers:
    - type: prometheus
      metadata: {threshold: "1", query: 'max(cogfront_queue_tasks{lab="local",model="gcm"})'}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: model-additive-prototype}
spec:
  scaleTargetRef: {name: model-additive-prototype}
  triggers:
    - type: prometheus
      metadata: {threshold: "1", query: 'max(cogfront_queue_tasks{lab="local",model="additive-prototype"})'}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: model-alcove}
spec:
  scaleTargetRef: {name: model-alcove}
  triggers:
    - type: prometheus
      metadata: {threshold: "1", query: 'max(cogfront_queue_tasks{lab="local",model="alcove"})'}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: model-q-learning}
spec:
  scaleTargetRef: {name: model-q-learning}
  triggers:
    - type: prometheus
      metadata: {threshold: "1", query: 'max(cogfront_queue_tasks{lab="local",model="q-learning"})'}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: model-tower}
spec:
  scaleTargetRef: {name: model-tower}
  triggers:
    - type: prometheus
      metadata: {threshold: "1", query: 'max(cogfront_queue_tasks{lab="local",model="tower"})'}
