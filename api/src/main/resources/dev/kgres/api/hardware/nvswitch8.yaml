# Eight H100 behind NVSwitches, each beside its own InfiniBand adapter.
machine: Simulated NVSwitch node
driverVersion: "570.86.15"
cudaVersion: "12.8"
topology: {sockets: 2, coresPerSocket: 56, threadsPerCore: 2}
gpus:
  - model: NVIDIA H100 80GB HBM3
    uuid: GPU-71efffdf-be24-5285-81b4-e4106432a98a
    file: /dev/nvidia0
    pci: "0000:18:00.0"
    bridges: pci0000:15/0000:15:01.0/0000:16:00.0/0000:17:00.0
    cpus: "0-111"
    numaNode: 0
    links: "-1,0,0,0,0,0,0,0"
    switchLanes: 18
    memoryMiB: 81559
    computeCapability: "9.0"
    mode: compute
    migCapable: true
  - model: NVIDIA H100 80GB HBM3
    uuid: GPU-b199752f-f335-512b-ac6a-28f018d78c3c
    file: /dev/nvidia1
    pci: "0000:3a:00.0"
    bridges: pci0000:37/0000:37:01.0/0000:38:00.0/0000:39:00.0
    cpus: "0-111"
    numaNode: 0
    links: "0,-1,0,0,0,0,0,0"
    switchLanes: 18
    memoryMiB: 81559
    computeCapability: "9.0"
    mode: compute
    migCapable: true
  - model: NVIDIA H100 80GB HBM3
    uuid: GPU-8018557a-4539-5c1a-856f-b6e63a83c994
    file: /dev/nvidia2
    pci: "0000:4b:00.0"
    bridges: pci0000:48/0000:48:01.0/0000:49:00.0/0000:4a:00.0
    cpus: "0-111"
    numaNode: 0
    links: "0,0,-1,0,0,0,0,0"
    switchLanes: 18
    memoryMiB: 81559
    computeCapability: "9.0"
    mode: compute
    migCapable: true
  - model: NVIDIA H100 80GB HBM3
    uuid: GPU-a1e3ff63-63d5-56d4-8a9d-fc840f233612
    file: /dev/nvidia3
    pci: "0000:5c:00.0"
    bridges: pci0000:59/0000:59:01.0/0000:5a:00.0/0000:5b:00.0
    cpus: "0-111"
    numaNode: 0
    links: "0,0,0,-1,0,0,0,0"
    switchLanes: 18
    memoryMiB: 81559
    computeCapability: "9.0"
    mode: compute
    migCapable: true
  - model: NVIDIA H100 80GB HBM3
    uuid: GPU-11b17f1a-8b83-5e0a-a855-fbe2b72813ba
    file: /dev/nvidia4
    pci: "0000:9a:00.0"
    bridges: pci0000:97/0000:97:01.0/0000:98:00.0/0000:99:00.0
    cpus: "112-223"
    numaNode: 1
    links: "0,0,0,0,-1,0,0,0"
    switchLanes: 18
    memoryMiB: 81559
    computeCapability: "9.0"
    mode: compute
    migCapable: true
  - model: NVIDIA H100 80GB HBM3
    uuid: GPU-675d3c69-4d97-5634-bf64-049ba3b3e88c
    file: /dev/nvidia5
    pci: "0000:ba:00.0"
    bridges: pci0000:b7/0000:b7:01.0/0000:b8:00.0/0000:b9:00.0
    cpus: "112-223"
    numaNode: 1
    links: "0,0,0,0,0,-1,0,0"
    switchLanes: 18
    memoryMiB: 81559
    computeCapability: "9.0"
    mode: compute
    migCapable: true
  - model: NVIDIA H100 80GB HBM3
    uuid: GPU-ca7ad225-41bf-59bc-8c2c-6f69926e5d02
    file: /dev/nvidia6
    pci: "0000:ca:00.0"
    bridges: pci0000:c7/0000:c7:01.0/0000:c8:00.0/0000:c9:00.0
    cpus: "112-223"
    numaNode: 1
    links: "0,0,0,0,0,0,-1,0"
    switchLanes: 18
    memoryMiB: 81559
    computeCapability: "9.0"
    mode: compute
    migCapable: true
  - model: NVIDIA H100 80GB HBM3
    uuid: GPU-6b3e6e7f-99f7-51bb-ad2d-99919180e7a5
    file: /dev/nvidia7
    pci: "0000:da:00.0"
    bridges: pci0000:d7/0000:d7:01.0/0000:d8:00.0/0000:d9:00.0
    cpus: "112-223"
    numaNode: 1
    links: "0,0,0,0,0,0,0,-1"
    switchLanes: 18
    memoryMiB: 81559
    computeCapability: "9.0"
    mode: compute
    migCapable: true
nics:
  - name: mlx5_0
    file: /dev/infiniband/uverbs0
    pci: "0000:19:00.0"
    bridges: pci0000:15/0000:15:01.0/0000:16:00.0/0000:17:01.0
    cpus: "0-111"
    numaNode: 0
  - name: mlx5_1
    file: /dev/infiniband/uverbs1
    pci: "0000:3b:00.0"
    bridges: pci0000:37/0000:37:01.0/0000:38:00.0/0000:39:01.0
    cpus: "0-111"
    numaNode: 0
  - name: mlx5_2
    file: /dev/infiniband/uverbs2
    pci: "0000:4c:00.0"
    bridges: pci0000:48/0000:48:01.0/0000:49:00.0/0000:4a:01.0
    cpus: "0-111"
    numaNode: 0
  - name: mlx5_3
    file: /dev/infiniband/uverbs3
    pci: "0000:5d:00.0"
    bridges: pci0000:59/0000:59:01.0/0000:5a:00.0/0000:5b:01.0
    cpus: "0-111"
    numaNode: 0
  - name: mlx5_4
    file: /dev/infiniband/uverbs4
    pci: "0000:9b:00.0"
    bridges: pci0000:97/0000:97:01.0/0000:98:00.0/0000:99:01.0
    cpus: "112-223"
    numaNode: 1
  - name: mlx5_5
    file: /dev/infiniband/uverbs5
    pci: "0000:bb:00.0"
    bridges: pci0000:b7/0000:b7:01.0/0000:b8:00.0/0000:b9:01.0
    cpus: "112-223"
    numaNode: 1
  - name: mlx5_6
    file: /dev/infiniband/uverbs6
    pci: "0000:cb:00.0"
    bridges: pci0000:c7/0000:c7:01.0/0000:c8:00.0/0000:c9:01.0
    cpus: "112-223"
    numaNode: 1
  - name: mlx5_7
    file: /dev/infiniband/uverbs7
    pci: "0000:db:00.0"
    bridges: pci0000:d7/0000:d7:01.0/0000:d8:00.0/0000:d9:01.0
    cpus: "112-223"
    numaNode: 1
