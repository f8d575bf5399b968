{{- define "outbox-console.selector" -}}
app.kubernetes.io/name: outbox-console
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "outbox-console.metadata" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "outbox-console.selector" . | nindent 2 }}
{{- end }}
