# One GPU under MPS, in units of one percent of its threads. The chart needs mps.enabled=true.
# MPS does not isolate memory.
# Preview: kgres plan -f deploy/examples/mps.yaml --hardware nvlink8
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: mps
spec:
  nodeSelector:
    matchLabels: {pool: mps}
  gres: gpu:8,mps:100
  lines:
    - {name: gpu, file: "/dev/nvidia[0-7]"}
    - {name: mps, count: 100, file: /dev/nvidia7}
---
apiVersion: v1
kind: Pod
metadata:
  name: mps
spec:
  restartPolicy: Never
  nodeSelector: {pool: mps}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          kgres.dev/mps: 25
