# Two replicas on one store. Set the image, the config and your ingress; docs/deployment.md has the steps.
apiVersion: v1
kind: ConfigMap
metadata:
  name: outbox-console
data:
  outbox-console.yaml: |
    store: ${file:/run/secrets/outbox-console/store-url}
    secret: ${file:/run/secrets/outbox-console/secret}
    publicUrl: https://outbox.example.com
    # The addresses of your ingress controller.
    trustedProxies: [10.0.0.0/8]
    sources:
      orders:
        url: ${file:/run/secrets/outbox-console/orders-url}
        table: public.outbox
        columns:
          createdAt: created_at
        states:
          pending: published_at is null
          sent: published_at is not null
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: outbox-console
spec:
  replicas: 2
  # Two releases cannot share a store, so the old pods stop before the new ones start.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: outbox-console }
  template:
    metadata:
      labels: { app.kubernetes.io/name: outbox-console }
    spec:
      automountServiceAccountToken: false
      # Time to finish the current batch.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: outbox-console }
      containers:
        - name: console
          image: registry.example.com/outbox-console:0.1.0
          args: [serve, --host, 0.0.0.0, --config, /etc/outbox-console/outbox-console.yaml, --watch-config]
          ports:
            - { name: http, containerPort: 3000 }
          # It listens only once the store is migrated.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Keeps answering until the Service has stopped sending it requests.
            preStop:
              exec: { command: [sleep, '5'] }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 768Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          # Without subPath, which Kubernetes never updates.
          volumeMounts:
            - { name: config, mountPath: /etc/outbox-console, readOnly: true }
            - { name: secrets, mountPath: /run/secrets/outbox-console, readOnly: true }
      volumes:
        - name: config
          configMap: { name: outbox-console }
        - name: secrets
          secret: { secretName: outbox-console }
---
apiVersion: v1
kind: Service
metadata:
  name: outbox-console
spec:
  selector: { app.kubernetes.io/name: outbox-console }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: outbox-console
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: outbox-console }
