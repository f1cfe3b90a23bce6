# Six whole GPUs, and two that are offered as four shares each. Shares do not isolate memory.
# Preview: kgres plan -f deploy/examples/shards.yaml --hardware nvlink8
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: shards
spec:
  nodeSelector:
    matchLabels: {pool: shards}
  gres: gpu:8,shard:32
  sharedDevices: [/dev/nvidia6, /dev/nvidia7]
  sharePlacement: Pack
---
apiVersion: v1
kind: Pod
metadata:
  name: shards
spec:
  restartPolicy: Never
  nodeSelector: {pool: shards}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          nvidia.com/gpu.shared: 2
