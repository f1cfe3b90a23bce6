# Three models on PCIe, one pair with an NVLink bridge. The minors are not in PCI order, and CPU numbers
# alternate between the sockets.
machine: Simulated mixed PCIe node
driverVersion: "570.86.15"
cudaVersion: "12.8"
topology:
  sockets: 2
  cores: >-
    0,16 2,18 4,20 6,22 8,24 10,26 12,28 14,30 1,17 3,19 5,21 7,23 9,25 11,27 13,29 15,31
gpus:
  - model: NVIDIA A100 80GB PCIe
    uuid: GPU-d76feb1d-c617-5349-974c-f6efe5691bbb
    file: /dev/nvidia2
    pci: "0000:17:00.0"
    bridges: pci0000:16/0000:16:02.0
    cpus: "0,2,4,6,8,10,12,14,16,18,20,22,24,26,28,30"
    numaNode: 0
    links: "-1,12,0,0,0,0"
    memoryMiB: 81920
    computeCapability: "8.0"
    mode: compute
    migCapable: true
  - model: NVIDIA A100 80GB PCIe
    uuid: GPU-c0a85ce1-ff4c-538a-91cf-38e33277aa17
    file: /dev/nvidia3
    pci: "0000:31:00.0"
    bridges: pci0000:30/0000:30:02.0
    cpus: "0,2,4,6,8,10,12,14,16,18,20,22,24,26,28,30"
    numaNode: 0
    links: "12,-1,0,0,0,0"
    memoryMiB: 81920
    computeCapability: "8.0"
    mode: compute
    migCapable: true
  - model: NVIDIA L4
    uuid: GPU-5e136a94-78b0-5368-b33b-b3dcdef3ff76
    file: /dev/nvidia5
    pci: "0000:4b:00.0"
    bridges: pci0000:4a/0000:4a:02.0
    cpus: "0,2,4,6,8,10,12,14,16,18,20,22,24,26,28,30"
    numaNode: 0
    links: "0,0,-1,0,0,0"
    memoryMiB: 23034
    computeCapability: "8.9"
    mode: compute
    migCapable: false
  - model: NVIDIA L40S
    uuid: GPU-cf4123b6-ca4a-50fb-b162-34522a4b9382
    file: /dev/nvidia0
    pci: "0000:98:00.0"
    bridges: pci0000:97/0000:97:02.0
    cpus: "1,3,5,7,9,11,13,15,17,19,21,23,25,27,29,31"
    numaNode: 1
    links: "0,0,0,-1,0,0"
    memoryMiB: 46068
    computeCapability: "8.9"
    mode: compute
    migCapable: false
  - model: NVIDIA L40S
    uuid: GPU-281538f4-1b98-5126-aebb-d0e02f6f49c0
    file: /dev/nvidia1
    pci: "0000:b1:00.0"
    bridges: pci0000:b0/0000:b0:02.0
    cpus: "1,3,5,7,9,11,13,15,17,19,21,23,25,27,29,31"
    numaNode: 1
    links: "0,0,0,0,-1,0"
    memoryMiB: 46068
    computeCapability: "8.9"
    mode: compute
    migCapable: false
  - model: NVIDIA L4
    uuid: GPU-55cd5f59-b4ac-53ec-8c47-256089ee8d7f
    file: /dev/nvidia4
    pci: "0000:ca:00.0"
    bridges: pci0000:c9/0000:c9:02.0
    cpus: "1,3,5,7,9,11,13,15,17,19,21,23,25,27,29,31"
    numaNode: 1
    links: "0,0,0,0,0,-1"
    memoryMiB: 23034
    computeCapability: "8.9"
    mode: compute
    migCapable: false
