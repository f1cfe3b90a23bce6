# AMD GPUs, found in sysfs. A pod gets /dev/kfd as well.
# Preview: kgres plan -f deploy/examples/amd.yaml --hardware amd
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: amd
spec:
  nodeSelector:
    matchLabels: {pool: amd}
  autoDetect: rsmi
---
apiVersion: v1
kind: Pod
metadata:
  name: amd
spec:
  restartPolicy: Never
  nodeSelector: {pool: amd}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          amd.com/gpu: 1
