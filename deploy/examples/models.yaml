# A resource for each model, and one GPU kept out.
# Preview: kgres plan -f deploy/examples/models.yaml --hardware mixed-pcie
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: models
spec:
  nodeSelector:
    matchLabels: {pool: models}
  resourceNames:
    "gpu:a100": example.org/a100
    "gpu:l40s": example.org/l40s
    "gpu:l4": example.org/l4  # whole words match, so this is no L40S
  exclude: [/dev/nvidia4]
---
apiVersion: v1
kind: Pod
metadata:
  name: models
spec:
  restartPolicy: Never
  nodeSelector: {pool: models}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          example.org/a100: 2
