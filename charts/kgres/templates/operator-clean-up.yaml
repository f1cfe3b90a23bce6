{{- if .Values.operator.cleanUp }}
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: {{ .Release.Namespace }}
  {{- include "kgres.cleanUpMetadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "kgres.cleanUpMetadata" . | nindent 2 }}
rules:
  - {apiGroups: [kgres.dev], resources: [gresconfigs, gresnodes], verbs: [list, deletecollection]}
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, patch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  - {apiGroups: [apps], resources: [deployments], resourceNames: [kgres-operator], verbs: [get, patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kgres-operator], verbs: [get, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "kgres.cleanUpMetadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kgres-clean-up}
subjects:
  - {kind: ServiceAccount, name: kgres-clean-up, namespace: {{ .Release.Namespace }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  namespace: {{ .Release.Namespace }}
  {{- include "kgres.cleanUpMetadata" . | nindent 2 }}
    helm.sh/hook-weight: "1"
spec:
  backoffLimit: 2
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kgres-clean-up
        {{- include "kgres.labels" . | nindent 8 }}
    spec:
      serviceAccountName: kgres-clean-up
      restartPolicy: Never
      {{- include "kgres.operatorPod" . | nindent 6 }}
      containers:
        - name: clean-up
          args: [clean-up]
          {{- include "kgres.operatorContainer" . | nindent 10 }}
{{- end }}
