# Checks after each holder that nothing is left on its GPUs. The chart must have the script:
#   helm upgrade kgres charts/kgres -n kgres --reuse-values --set-file hooks.scripts.check-idle=deploy/examples/hooks/check-idle
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: hooks
spec:
  nodeSelector:
    matchLabels: {pool: hooks}
  hooks: {epilog: check-idle}
---
apiVersion: v1
kind: Pod
metadata:
  name: hooks
spec:
  restartPolicy: Never
  nodeSelector: {pool: hooks}
  containers:
    - name: main
      image: busybox
      command: [printenv, SLURM_JOB_GPUS]
      resources:
        limits:
          nvidia.com/gpu: 1
