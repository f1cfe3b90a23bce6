# Four AMD Instinct GPUs.
machine: Simulated AMD node
topology: {sockets: 2, coresPerSocket: 16, threadsPerCore: 2}
gpus:
  - vendor: amd
    model: AMD Instinct MI210
    uuid: "cd35bf60136652cf"
    file: /dev/dri/renderD128
    extraFiles: [/dev/dri/card1]
    pci: "0000:03:00.0"
    bridges: pci0000:00/0000:00:01.1
    cpus: "0-31"
    numaNode: 0
    links: "-1,0,0,0"
    memoryMiB: 65520
    kernelDriver: amdgpu
  - vendor: amd
    model: AMD Instinct MI210
    uuid: "791bd481018c51bf"
    file: /dev/dri/renderD129
    extraFiles: [/dev/dri/card2]
    pci: "0000:43:00.0"
    bridges: pci0000:40/0000:40:01.1
    cpus: "0-31"
    numaNode: 0
    links: "0,-1,0,0"
    memoryMiB: 65520
    kernelDriver: amdgpu
  - vendor: amd
    model: AMD Instinct MI210
    uuid: "72c04fe805fc56bd"
    file: /dev/dri/renderD130
    extraFiles: [/dev/dri/card3]
    pci: "0000:83:00.0"
    bridges: pci0000:80/0000:80:01.1
    cpus: "32-63"
    numaNode: 1
    links: "0,0,-1,0"
    memoryMiB: 65520
    kernelDriver: amdgpu
  - vendor: amd
    model: AMD Instinct MI210
    uuid: "eb82d80d04615bcf"
    file: /dev/dri/renderD131
    extraFiles: [/dev/dri/card4]
    pci: "0000:c3:00.0"
    bridges: pci0000:c0/0000:c0:01.1
    cpus: "32-63"
    numaNode: 1
    links: "0,0,0,-1"
    memoryMiB: 65520
    kernelDriver: amdgpu
