# RDMA adapters beside the GPUs. A pod gets their files, rdma_cm, and their names for Open MPI and NCCL.
# Preview: kgres plan -f deploy/examples/nics.yaml --hardware nvlink8
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: nics
spec:
  nodeSelector:
    matchLabels: {pool: nics}
  lines:
    - {name: nic, file: "/dev/infiniband/uverbs[0-3]"}
---
apiVersion: v1
kind: Pod
metadata:
  name: nics
spec:
  restartPolicy: Never
  nodeSelector: {pool: nics}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          nvidia.com/gpu: 2
          kgres.dev/nic: 1
