apiVersion: apps/v1
kind: Deployment
metadata:
  name: optimizer
spec:
  selector: {matchLabels: {app.kubernetes.io/name: optimizer}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: optimizer}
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
        - name: optimizer
          image: cogfront
          args: [optimizer, --slots, "2"]
          envFrom: [{configMapRef: {name: settings}}]
          ports: [{name: monitor, containerPort: 9100}]
          startupProbe: {httpGet: {path: /healthz, port: monitor}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 150}
          livenessProbe: {httpGet: {path: /healthz, port: monitor}, periodSeconds: 20, timeoutSeconds: 15, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: monitor}, periodSeconds: 5, timeoutSeconds: 5}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: secret, mountPath: /etc/cogfront, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: secret, secret: {secretName: optimizer, defaultMode: 288}} # 0440
        - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
