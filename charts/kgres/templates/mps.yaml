{{- if .Values.mps.enabled -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kgres-mps
  namespace: {{ .Release.Namespace }}
  labels:
    app.kubernetes.io/name: kgres-mps
    {{- include "kgres.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: kgres-mps
  # The daemon's end is the end of its clients, so an upgrade replaces a pod only once someone has deleted it.
  updateStrategy: {type: OnDelete}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kgres-mps
        {{- include "kgres.labels" . | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The server knows its clients by their process IDs.
      hostPID: true
      {{- include "kgres.nodePod" (list . .Values.mps.nodeSelector) | nindent 6 }}
      containers:
        - name: control
          image: {{ include "kgres.image" (list . "device-plugin") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          # The program comes from the driver, through NVIDIA's container runtime. Clients may run as any user.
          command: [sh, -c, "chmod 1777 /mps/pipe /dev/shm && exec nvidia-cuda-mps-control -f"]
          env:
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,utility"}
            - {name: CUDA_DEVICE_ORDER, value: PCI_BUS_ID}
            - {name: CUDA_MPS_PIPE_DIRECTORY, value: /mps/pipe}
            - {name: CUDA_MPS_LOG_DIRECTORY, value: /tmp}
          resources:
            {{- toYaml .Values.mps.resources | nindent 12 }}
          securityContext:
            runAsUser: 0
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            # It starts a server as the user of each client.
            capabilities: {drop: [ALL], add: [CHOWN, DAC_OVERRIDE, FOWNER, KILL, SETGID, SETUID]}
          volumeMounts:
            - {name: pipe, mountPath: /mps/pipe}
            - {name: shm, mountPath: /dev/shm}
            - {name: tmp, mountPath: /tmp}
            - {{ include "kgres.allGpusMount" . }}
            {{- with .Values.mps.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: pipe, hostPath: {path: {{ print .Values.mps.root "/pipe" | quote }}, type: DirectoryOrCreate}}
        - {name: shm, hostPath: {path: {{ print .Values.mps.root "/shm" | quote }}, type: DirectoryOrCreate}}
        - {name: tmp, emptyDir: {}}
        - {{ include "kgres.allGpusVolume" . }}
        {{- with .Values.mps.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
