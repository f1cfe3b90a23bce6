# Eight V100 in a hybrid cube mesh: six NVLink lanes each, so that some pairs have two, some one and some none.
machine: Simulated NVLink node
driverVersion: "570.86.15"
cudaVersion: "12.8"
topology:
  sockets: 2
  cores: >-
    0,40 1,41 2,42 3,43 4,44 5,45 6,46 7,47 8,48 9,49 10,50 11,51 12,52 13,53 14,54 15,55 16,56 17,57 18,58
    19,59 20,60 21,61 22,62 23,63 24,64 25,65 26,66 27,67 28,68 29,69 30,70 31,71 32,72 33,73 34,74 35,75 36,76
    37,77 38,78 39,79
gpus:
  - model: Tesla V100-SXM2-32GB
    uuid: GPU-a0e05268-2608-53c8-8263-02f2a6b76a34
    file: /dev/nvidia0
    pci: "0000:13:00.0"
    bridges: pci0000:10/0000:10:01.0/0000:11:00.0/0000:12:00.0
    cpus: "0-19,40-59"
    numaNode: 0
    links: "-1,1,1,2,2,0,0,0"
    memoryMiB: 32768
    computeCapability: "7.0"
    mode: compute
    migCapable: false
  - model: Tesla V100-SXM2-32GB
    uuid: GPU-c9f62801-2d23-5d66-bf6f-94479f9ce2ab
    file: /dev/nvidia1
    pci: "0000:14:00.0"
    bridges: pci0000:10/0000:10:01.0/0000:11:00.0/0000:12:08.0
    cpus: "0-19,40-59"
    numaNode: 0
    links: "1,-1,2,1,0,2,0,0"
    memoryMiB: 32768
    computeCapability: "7.0"
    mode: compute
    migCapable: false
  - model: Tesla V100-SXM2-32GB
    uuid: GPU-e2004b8b-2bc5-59c3-bd26-d620b12b0414
    file: /dev/nvidia2
    pci: "0000:33:00.0"
    bridges: pci0000:30/0000:30:01.0/0000:31:00.0/0000:32:00.0
    cpus: "0-19,40-59"
    numaNode: 0
    links: "1,2,-1,2,0,0,1,0"
    memoryMiB: 32768
    computeCapability: "7.0"
    mode: compute
    migCapable: false
  - model: Tesla V100-SXM2-32GB
    uuid: GPU-5fc6c8f2-6016-5fa8-a869-f25c8da6319c
    file: /dev/nvidia3
    pci: "0000:34:00.0"
    bridges: pci0000:30/0000:30:01.0/0000:31:00.0/0000:32:08.0
    cpus: "0-19,40-59"
    numaNode: 0
    links: "2,1,2,-1,0,0,0,1"
    memoryMiB: 32768
    computeCapability: "7.0"
    mode: compute
    migCapable: false
  - model: Tesla V100-SXM2-32GB
    uuid: GPU-e43b32d8-4f32-574e-a142-8e01b553a710
    file: /dev/nvidia4
    pci: "0000:83:00.0"
    bridges: pci0000:80/0000:80:01.0/0000:81:00.0/0000:82:00.0
    cpus: "20-39,60-79"
    numaNode: 1
    links: "2,0,0,0,-1,1,1,2"
    memoryMiB: 32768
    computeCapability: "7.0"
    mode: compute
    migCapable: false
  - model: Tesla V100-SXM2-32GB
    uuid: GPU-4857a66b-71ed-5f3a-ae7b-b0058f7eac8d
    file: /dev/nvidia5
    pci: "0000:84:00.0"
    bridges: pci0000:80/0000:80:01.0/0000:81:00.0/0000:82:08.0
    cpus: "20-39,60-79"
    numaNode: 1
    links: "0,2,0,0,1,-1,2,1"
    memoryMiB: 32768
    computeCapability: "7.0"
    mode: compute
    migCapable: false
  - model: Tesla V100-SXM2-32GB
    uuid: GPU-5553ce03-0bbe-5daa-8a95-fa50011c2614
    file: /dev/nvidia6
    pci: "0000:b3:00.0"
    bridges: pci0000:b0/0000:b0:01.0/0000:b1:00.0/0000:b2:00.0
    cpus: "20-39,60-79"
    numaNode: 1
    links: "0,0,1,0,1,2,-1,2"
    memoryMiB: 32768
    computeCapability: "7.0"
    mode: compute
    migCapable: false
  - model: Tesla V100-SXM2-32GB
    uuid: GPU-0ef3748c-15e2-5cfa-84ff-fcd2eda7d560
    file: /dev/nvidia7
    pci: "0000:b4:00.0"
    bridges: pci0000:b0/0000:b0:01.0/0000:b1:00.0/0000:b2:08.0
    cpus: "20-39,60-79"
    numaNode: 1
    links: "0,0,0,1,2,1,2,-1"
    memoryMiB: 32768
    computeCapability: "7.0"
    mode: compute
    migCapable: false
nics:
  - name: mlx5_0
    file: /dev/infiniband/uverbs0
    pci: "0000:15:00.0"
    bridges: pci0000:10/0000:10:01.0/0000:11:00.0/0000:12:10.0
    cpus: "0-19,40-59"
    numaNode: 0
  - name: mlx5_1
    file: /dev/infiniband/uverbs1
    pci: "0000:35:00.0"
    bridges: pci0000:30/0000:30:01.0/0000:31:00.0/0000:32:10.0
    cpus: "0-19,40-59"
    numaNode: 0
  - name: mlx5_2
    file: /dev/infiniband/uverbs2
    pci: "0000:85:00.0"
    bridges: pci0000:80/0000:80:01.0/0000:81:00.0/0000:82:10.0
    cpus: "20-39,60-79"
    numaNode: 1
  - name: mlx5_3
    file: /dev/infiniband/uverbs3
    pci: "0000:b5:00.0"
    bridges: pci0000:b0/0000:b0:01.0/0000:b1:00.0/0000:b2:10.0
    cpus: "20-39,60-79"
    numaNode: 1
