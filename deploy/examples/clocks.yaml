# Locks each holder's GPUs to their highest clocks, unless its pod asks for others. Needs the chart's clocks.enabled=true.
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: clocks
spec:
  nodeSelector:
    matchLabels: {pool: clocks}
  gpuFreq:
    default: high,memory=high
    allowAnnotation: true
---
apiVersion: v1
kind: Pod
metadata:
  name: clocks
  annotations:
    kgres.dev/gpu-freq: medium,verbose
spec:
  restartPolicy: Never
  nodeSelector: {pool: clocks}
  containers:
    - name: main
      image: busybox
      command: [printenv, SLURM_JOB_GPUS]
      resources:
        limits:
          nvidia.com/gpu: 1
