# The operator sets the labels of NVIDIA's GPU feature discovery, such as nvidia.com/gpu.product.
# Preview: kgres plan -f deploy/examples/feature-labels.yaml --hardware nvswitch8
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: feature-labels
spec:
  nodeSelector:
    matchLabels: {pool: feature-labels}
  featureLabels: true
---
apiVersion: v1
kind: Pod
metadata:
  name: feature-labels
spec:
  restartPolicy: Never
  nodeSelector: {pool: feature-labels}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          nvidia.com/gpu: 1
