# Intel GPUs, found in sysfs. The resource is named for the kernel driver, i915 or xe.
# Preview: kgres plan -f deploy/examples/intel.yaml --hardware intel
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: intel
spec:
  nodeSelector:
    matchLabels: {pool: intel}
  autoDetect: oneapi
---
apiVersion: v1
kind: Pod
metadata:
  name: intel
spec:
  restartPolicy: Never
  nodeSelector: {pool: intel}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          gpu.intel.com/i915: 1
