# A GRES without files becomes capacity of the Node, and a no_consume one becomes its label kgres.dev/ssd.
# Preview: kgres plan -f deploy/examples/counted.yaml --hardware nvlink8
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: counted
spec:
  nodeSelector:
    matchLabels: {pool: counted}
  gres: gpu:8,bandwidth:4G,ssd:no_consume:1
---
apiVersion: v1
kind: Pod
metadata:
  name: counted
spec:
  restartPolicy: Never
  nodeSelector: {pool: counted}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          kgres.dev/bandwidth: 1Gi
