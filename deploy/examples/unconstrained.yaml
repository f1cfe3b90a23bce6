# As Slurm without ConstrainDevices: a container sees every GPU, and only the variable leads to its own.
# UUIDs keep that true in a privileged container too.
# Preview: kgres plan -f deploy/examples/unconstrained.yaml --hardware nvlink8
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: unconstrained
spec:
  nodeSelector:
    matchLabels: {pool: unconstrained}
  constrainDevices: false
  visibleDevices: UUID
---
apiVersion: v1
kind: Pod
metadata:
  name: unconstrained
spec:
  restartPolicy: Never
  nodeSelector: {pool: unconstrained}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          nvidia.com/gpu: 2
