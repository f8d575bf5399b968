apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "outbox-console.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  # Two releases cannot share a store, so the old pods stop before the new ones start.
  strategy: { type: Recreate }
  selector:
    matchLabels:
      {{- include "outbox-console.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "outbox-console.selector" . | nindent 8 }}
      # No checksum of the config: replicas reload it as they run.
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- with .Values.serviceAccountName }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      automountServiceAccountToken: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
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
            matchLabels:
              {{- include "outbox-console.selector" . | nindent 14 }}
      containers:
        - name: console
          image: {{ required "Name the image with --set image=REGISTRY/outbox-console:TAG." .Values.image | quote }}
          args: [serve, --host, 0.0.0.0, --config, /etc/outbox-console/outbox-console.yaml, --watch-config]
          env: {{ toJson .Values.env }}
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
          resources: {{ toJson .Values.resources }}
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
          configMap: { name: {{ quote .Release.Name }} }
        - name: secrets
          secret: { secretName: {{ quote .Values.secretName }} }
