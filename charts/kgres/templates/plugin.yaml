{{- $plugin := .Values.plugin }}
{{- $hooks := or .Values.hooks.scripts .Values.hooks.configMap -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kgres-device-plugin
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/name: kgres-device-plugin
    {{- include "kgres.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: kgres-device-plugin
  updateStrategy:
    rollingUpdate:
      # The kubelet knows a plugin by its resource name, so an old instance's exit would disconnect the new one.
      maxSurge: 0
      maxUnavailable: {{ $plugin.maxUnavailable }}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kgres-device-plugin
        {{- include "kgres.labels" . | nindent 8 }}
        {{- with $plugin.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with $plugin.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: kgres-device-plugin
      enableServiceLinks: false
      hostPID: {{ $plugin.hostPID }}
      {{- include "kgres.nodePod" (list . dict) | nindent 6 }}
      containers:
        - name: plugin
          image: {{ include "kgres.image" (list . "device-plugin") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - {{ print "--state-dir=" $plugin.stateDir | quote }}
            - --pod-resources-socket=/host/pod-resources/kubelet.sock
            - --sys-root=/host/sys
            - {{ print "--allow-device=" (join "," $plugin.allowedDevices) | quote }}
            - --gpu-bind-script=/opt/kgres/gpu-bind
            - --http-port={{ $plugin.httpPort }}
            {{- with .Values.nvidia.devRoot }}
            - --dev-root=/dev-root
            - {{ print "--host-dev-root=" . | quote }}
            {{- else }}
            - --dev-root=/host
            {{- end }}
            {{- if .Values.nvidia.driverRoot }}
            - --driver-root=/driver-root
            {{- end }}
            {{- if .Values.mps.enabled }}
            - {{ print "--mps-root=" .Values.mps.root | quote }}
            {{- end }}
            {{- if $hooks }}
            - --hooks-dir=/etc/kgres/hooks
            {{- end }}
            {{- if .Values.clocks.enabled }}
            - --allow-clocks
            {{- end }}
          env:
            - name: KGRES_NODE
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            # NVIDIA's container runtime answers these with NVML, nvidia-smi and access to the GPUs.
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
            {{- if .Values.nvidia.mig }}
            - {name: NVIDIA_MIG_MONITOR_DEVICES, value: all}
            {{- end }}
            {{- with $plugin.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: {{ $plugin.httpPort }}}
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: {{ $plugin.readinessPeriodSeconds }}
            timeoutSeconds: 5
          resources:
            {{- toYaml $plugin.resources | nindent 12 }}
          securityContext:
            # Root, because the kubelet's sockets are root's.
            runAsUser: 0
            readOnlyRootFilesystem: true
            {{- if $plugin.privileged }}
            privileged: true
            {{- else }}
            seccompProfile: {type: RuntimeDefault}
            capabilities:
              drop: [ALL]
              {{- if or .Values.clocks.enabled .Values.nvidia.mig }}
              add: [SYS_ADMIN]
              {{- end }}
            {{- /* The API server refuses this setting beside SYS_ADMIN. */}}
            {{- if not (or .Values.clocks.enabled .Values.nvidia.mig) }}
            allowPrivilegeEscalation: false
            {{- end }}
            {{- end }}
          volumeMounts:
            - {name: device-plugins, mountPath: /var/lib/kubelet/device-plugins}
            - {name: pod-resources, mountPath: /host/pod-resources, readOnly: true}
            # At the host's own path, because the kubelet mounts gpu-bind from there into other containers.
            - {name: state, mountPath: {{ $plugin.stateDir | quote }}}
            - {name: sys, mountPath: /host/sys, readOnly: true}
            # Only to see which device files exist. A driver container mounts its root anew at each start.
            {{- if .Values.nvidia.devRoot }}
            - {name: dev, mountPath: /dev-root, readOnly: true, mountPropagation: HostToContainer}
            {{- else }}
            - {name: dev, mountPath: /host/dev, readOnly: true}
            {{- end }}
            - {name: tmp, mountPath: /tmp}
            - {{ include "kgres.allGpusMount" . }}
            {{- if .Values.nvidia.driverRoot }}
            - {name: driver-root, mountPath: /driver-root, readOnly: true, mountPropagation: HostToContainer}
            {{- end }}
            {{- if $hooks }}
            - {name: hooks, mountPath: /etc/kgres/hooks, readOnly: true}
            {{- end }}
            {{- with $plugin.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        # The kubelet keeps this folder here whatever its --root-dir is.
        - {name: device-plugins, hostPath: {path: /var/lib/kubelet/device-plugins, type: Directory}}
        - {name: pod-resources, hostPath: {path: {{ print $plugin.kubeletRoot "/pod-resources" | quote }}, type: Directory}}
        - {name: state, hostPath: {path: {{ $plugin.stateDir | quote }}, type: DirectoryOrCreate}}
        - {name: sys, hostPath: {path: {{ $plugin.sysRoot | quote }}, type: Directory}}
        - {name: dev, hostPath: {path: {{ .Values.nvidia.devRoot | default "/dev" | quote }}, type: DirectoryOrCreate}}
        - {name: tmp, emptyDir: {}}
        - {{ include "kgres.allGpusVolume" . }}
        {{- with .Values.nvidia.driverRoot }}
        - {name: driver-root, hostPath: {path: {{ . | quote }}, type: DirectoryOrCreate}}
        {{- end }}
        {{- if $hooks }}
        - name: hooks
          projected:
            defaultMode: 0555
            sources:
              {{- if .Values.hooks.scripts }}
              - configMap: {name: kgres-hooks}
              {{- end }}
              {{- with .Values.hooks.configMap }}
              - configMap: {name: {{ . | quote }}}
              {{- end }}
        {{- end }}
        {{- with $plugin.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
