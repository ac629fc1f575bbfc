apiVersion: apps/v1
kind: Deployment
metadata:
  name: workers
spec:
  selector: {matchLabels: {app.kubernetes.io/name: workers}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: workers}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9100"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      shareProcessNamespace: true # so that the pod's first process reaps what a killed model leaves behind
      terminationGracePeriodSeconds: 40
      # Listed here with restartPolicy, the model starts before the worker and stops only once the worker has drained.
      initContainers:
        - name: model
          image: model
          restartPolicy: Always
          envFrom: [{configMapRef: {name: settings}}]
          # This and the probes are for `cogfront serve`. With another server, remove them: the worker waits for it.
          env: [{name: COGFRONT_MONITOR, value: "0.0.0.0:9101"}]
          startupProbe: {httpGet: {path: /healthz, port: 9101}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150}
          livenessProbe: {httpGet: {path: /healthz, port: 9101}, periodSeconds: 20, timeoutSeconds: 15, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: 9101}, periodSeconds: 5, timeoutSeconds: 5}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "1", memory: 2Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: model-tmp, mountPath: /tmp}
      containers:
        - name: worker
          image: cogfront
          args: [worker, "grpc://127.0.0.1:50051"]
          envFrom: [{configMapRef: {name: settings}}]
          env:
            - {name: COGFRONT_CREDENTIALS, value: /etc/cogfront/credentials.toml}
            - {name: COGFRONT_TLS_CA, value: /etc/cogfront/ca.crt}
            - {name: COGFRONT_MONITOR, value: "0.0.0.0:9100"}
          ports: [{name: monitor, containerPort: 9100}]
          startupProbe: {httpGet: {path: /healthz, port: monitor}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150}
          livenessProbe: {httpGet: {path: /healthz, port: monitor}, periodSeconds: 20, timeoutSeconds: 15, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: monitor}, periodSeconds: 5, timeoutSeconds: 5}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {cpu: "1", memory: 1Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: secret, mountPath: /etc/cogfront, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: secret, secret: {secretName: lab, defaultMode: 288}} # 0440
        - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
        - {name: model-tmp, emptyDir: {sizeLimit: 1Gi}}
