{{- /* Helm never upgrades or removes what is in a chart's crds folder, so the CRDs are ordinary objects here. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "generated/*.yaml" }}
---
{{ $.Files.Get $path }}
{{- end }}
{{- end }}
