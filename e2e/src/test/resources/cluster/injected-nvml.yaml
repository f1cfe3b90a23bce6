# A patch of the plugin's DaemonSet that does what NVIDIA's container runtime does: puts NVML on the loader's path.
spec:
  template:
    spec:
      containers:
        - name: plugin
          volumeMounts:
            - {name: machine, mountPath: /run/machine}
          env:
            - {name: LD_LIBRARY_PATH, value: /run/machine/lib}
      volumes:
        - {name: machine, hostPath: {path: /run/machine}}
