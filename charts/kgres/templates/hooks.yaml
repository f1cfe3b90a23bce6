{{- with .Values.hooks.scripts -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: kgres-hooks
  namespace: {{ $.Release.Namespace }}
  labels:
    {{- include "kgres.labels" $ | nindent 4 }}
data:
  {{- toYaml . | nindent 2 }}
{{- end }}
