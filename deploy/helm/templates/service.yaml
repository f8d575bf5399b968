apiVersion: v1
kind: Service
metadata:
  {{- include "outbox-console.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "outbox-console.selector" . | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }
