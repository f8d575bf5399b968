apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "outbox-console.metadata" . | nindent 2 }}
data:
  outbox-console.yaml: {{ required "Give the config with --set-file config=outbox-console.yaml." .Values.config | toJson }}
