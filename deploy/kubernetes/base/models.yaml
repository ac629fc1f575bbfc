# A Deployment for each bundled model. None sets replicas, so applying this again undoes no scaling.
apiVersion: v1
kind: List
items:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: model-context}
    spec:
      selector: {matchLabels: {cogfront/model: context}}
      template:
        metadata:
          labels: {cogfront/model: context}
          annotations: &scraped {prometheus.io/scrape: "true", prometheus.io/port: "9100"}
        spec: &pod
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            seccompProfile: {type: RuntimeDefault}
          shareProcessNamespace: true # so that the pod's first process reaps what a killed model leaves behind
          terminationGracePeriodSeconds: 40 # longer than COGFRONT_DRAIN
          containers:
            - &worker
              name: worker
              image: cogfront
              args: [worker, $(MODEL)]
              env: [{name: MODEL, valueFrom: {fieldRef: {fieldPath: "metadata.labels['cogfront/model']"}}}]
              envFrom: [{configMapRef: {name: settings}}]
              ports: [{name: monitor, containerPort: 9100}]
              startupProbe: {httpGet: {path: /healthz, port: monitor}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150}
              livenessProbe: {httpGet: {path: /healthz, port: monitor}, periodSeconds: 20, timeoutSeconds: 15, failureThreshold: 6}
              readinessProbe: {httpGet: {path: /readyz, port: monitor}, periodSeconds: 5, timeoutSeconds: 5}
              resources:
                requests: {cpu: 50m, memory: 256Mi}
                limits: {cpu: "1", memory: 1Gi}
              securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
              volumeMounts:
                - {name: secret, mountPath: /etc/cogfront, readOnly: true}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - {name: secret, secret: {secretName: lab-local, defaultMode: 288}} # 0440
            - {name: tmp, emptyDir: {sizeLimit: 1Gi}}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: model-prototype}
    spec:
      selector: {matchLabels: {cogfront/model: prototype}}
      template:
        metadata: {labels: {cogfront/model: prototype}, annotations: *scraped}
        spec: *pod

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: model-perceptron}
    spec:
      selector: {matchLabels: {cogfront/model: perceptron}}
      template:
        metadata: {labels: {cogfront/model: perceptron}, annotations: *scraped}
        spec: *pod

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: model-chrest}
    spec:
      selector: {matchLabels: {cogfront/model: chrest}}
      template:
        metadata: {labels: {cogfront/model: chrest}, annotations: *scraped}
        spec: *pod

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: model-gcm}
    spec:
      selector: {matchLabels: {cogfront/model: gcm}}
      template:
        metadata: {labels: {cogfront/model: gcm}, annotations: *scraped}
        spec: *pod

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: model-additive-prototype}
    spec:
      selector: {matchLabels: {cogfront/model: additive-prototype}}
      template:
        metadata: {labels: {cogfront/model: additive-prototype}, annotations: *scraped}
        spec: *pod

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: model-alcove}
    spec:
      selector: {matchLabels: {cogfront/model: alcove}}
      template:
        metadata: {labels: {cogfront/model: alcove}, annotations: *scraped}
        spec: *pod

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: model-q-learning}
    spec:
      selector: {matchLabels: {cogfront/model: q-learning}}
      template:
        metadata: {labels: {cogfront/model: q-learning}, annotations: *scraped}
        spec: *pod

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: model-tower}
    spec:
      selector: {matchLabels: {cogfront/model: tower}}
      template:
        metadata: {labels: {cogfront/model: tower}, annotations: *scraped}
        spec: {<<: *pod, containers: [{<<: *worker, image: cogfront-tower}]}
