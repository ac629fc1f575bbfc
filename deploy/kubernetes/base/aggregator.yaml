# The records have one writer, and a StatefulSet never runs two at once.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: aggregator
spec:
  serviceName: aggregator
  replicas: 1
  podManagementPolicy: Parallel # or a pod that never became ready would block the update that mends it
  selector: {matchLabels: {app.kubernetes.io/name: aggregator}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: aggregator}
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
      containers:
        - name: aggregator
          image: cogfront
          args: [aggregator, --store, /store/studies] # the top of a volume may hold lost+found
          envFrom: [{configMapRef: {name: settings}}]
          ports: [{name: monitor, containerPort: 9100}]
          startupProbe: {httpGet: {path: /healthz, port: monitor}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150}
          livenessProbe: {httpGet: {path: /healthz, port: monitor}, periodSeconds: 20, timeoutSeconds: 15, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: monitor}, periodSeconds: 5, timeoutSeconds: 5}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: secret, mountPath: /etc/cogfront, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: store, mountPath: /store}
      volumes:
        - {name: secret, secret: {secretName: aggregator, defaultMode: 288}} # 0440
        - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
  volumeClaimTemplates:
    - metadata: {name: store}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
