# NVIDIA GPUs as the driver's files in /proc list them, for nodes where NVML cannot be loaded.
# Preview: kgres plan -f deploy/examples/nvidia-no-library.yaml --hardware nvlink8
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: nvidia-no-library
spec:
  nodeSelector:
    matchLabels: {pool: nvidia-no-library}
  autoDetect: nvidia
---
apiVersion: v1
kind: Pod
metadata:
  name: nvidia-no-library
spec:
  restartPolicy: Never
  nodeSelector: {pool: nvidia-no-library}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          nvidia.com/gpu: 1
