# Names GPUs to NVIDIA's runtime by mounts and by index, and turns on its optional features.
# The runtime needs accept-nvidia-visible-devices-as-volume-mounts.
# Preview: kgres plan -f deploy/examples/volume-mounts.yaml --hardware nvlink8
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: volume-mounts
spec:
  nodeSelector:
    matchLabels: {pool: volume-mounts}
  nvidia:
    deviceListStrategy: [volume-mounts]
    deviceIdStrategy: index
    gds: true
    mofed: true
    gdrcopy: true
    imexChannels: [0]
---
apiVersion: v1
kind: Pod
metadata:
  name: volume-mounts
spec:
  restartPolicy: Never
  nodeSelector: {pool: volume-mounts}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          nvidia.com/gpu: 1
