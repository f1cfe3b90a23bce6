# Two Intel data centre GPUs.
machine: Simulated Intel node
topology: {sockets: 2, coresPerSocket: 16, threadsPerCore: 2}
gpus:
  - vendor: intel
    model: Intel(R) Data Center GPU Max 1100
    file: /dev/dri/renderD128
    extraFiles: [/dev/dri/card1]
    pci: "0000:29:00.0"
    bridges: pci0000:26/0000:26:01.0
    cpus: "0-31"
    numaNode: 0
    links: "-1,0"
    kernelDriver: i915
  - vendor: intel
    model: Intel(R) Data Center GPU Max 1100
    file: /dev/dri/renderD129
    extraFiles: [/dev/dri/card2]
    pci: "0000:9a:00.0"
    bridges: pci0000:97/0000:97:01.0
    cpus: "32-63"
    numaNode: 1
    links: "0,-1"
    kernelDriver: i915
