apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "outbox-console.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "outbox-console.selector" . | nindent 6 }}
