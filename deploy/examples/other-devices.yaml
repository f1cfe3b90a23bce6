# Any character device can be a GRES. Add /dev/fpga* to the chart's plugin.allowedDevices.
# Preview: kgres plan -f deploy/examples/other-devices.yaml --hardware nvlink8
apiVersion: kgres.dev/v1alpha1
kind: GresConfig
metadata:
  name: other-devices
spec:
  nodeSelector:
    matchLabels: {pool: other-devices}
  lines:
    - {name: fpga, file: /dev/fpga0, cores: 0-7}
    - {name: fpga, file: /dev/fpga1, cores: 8-15}
---
apiVersion: v1
kind: Pod
metadata:
  name: other-devices
spec:
  restartPolicy: Never
  nodeSelector: {pool: other-devices}
  containers:
    - name: main
      image: busybox
      command: [env]
      resources:
        limits:
          kgres.dev/fpga: 1
