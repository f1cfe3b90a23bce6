# Mounts gpu-bind into GPU containers. The pod starts four ranks, and each prints the GPU that it is bound to.
# Preview: kgres plan -f deploy/examples/gpu-bind.yaml --hardware nvlink8
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: gpu-bind
spec:
  nodeSelector:
    matchLabels: {pool: gpu-bind}
  gpuBind: true
---
apiVersion: v1
kind: Pod
metadata:
  name: gpu-bind
spec:
  restartPolicy: Never
  nodeSelector: {pool: gpu-bind}
  containers:
    - name: main
      image: busybox
      command:
        - sh
        - -c
        - |
          for rank in 0 1 2 3; do
            LOCAL_RANK=$rank gpu-bind verbose,per_task:1 printenv CUDA_VISIBLE_DEVICES
          done
      resources:
        limits:
          nvidia.com/gpu: 4
