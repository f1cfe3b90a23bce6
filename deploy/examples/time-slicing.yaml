# Four shares of each GPU, however many a node has, as NVIDIA's time-slicing gives. They do not isolate memory.
# Preview: kgres plan -f deploy/examples/time-slicing.yaml --hardware nvlink8
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: time-slicing
spec:
  nodeSelector:
    matchLabels: {pool: time-slicing}
  sharesPerGpu:
    - {resource: nvidia.com/gpu, count: 4}
---
apiVersion: v1
kind: Pod
metadata:
  name: time-slicing
spec:
  restartPolicy: Never
  nodeSelector: {pool: time-slicing}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          nvidia.com/gpu.shared: 1
