# A Slurm site's own Gres= and gres.conf. A node that has fewer GPUs gets a taint.
# Preview: kgres plan -f deploy/examples/gres-conf.yaml --hardware nvlink8
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: gres-conf
spec:
  nodeSelector:
    matchLabels: {pool: gres-conf}
  gres: gpu:v100:8
  onMismatch: Taint
  gresConf: |
    AutoDetect=nvml
    Name=gpu Type=v100 File=/dev/nvidia[0-7]
---
apiVersion: v1
kind: Pod
metadata:
  name: gres-conf
spec:
  restartPolicy: Never
  nodeSelector: {pool: gres-conf}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          nvidia.com/gpu: 2
