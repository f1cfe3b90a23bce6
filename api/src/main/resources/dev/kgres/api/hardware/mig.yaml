# Four A100: two in MIG mode, with different layouts, and two whole.
machine: Simulated MIG node
driverVersion: "570.86.15"
cudaVersion: "12.8"
topology: {sockets: 2, coresPerSocket: 16, threadsPerCore: 2}
gpus:
  - model: NVIDIA A100-SXM4-80GB
    uuid: GPU-7ec4500c-b4c2-570f-92b4-f82fb7db7ac0
    file: /dev/nvidia0
    pci: "0000:07:00.0"
    bridges: pci0000:00/0000:00:01.1
    cpus: "0-31"
    numaNode: 0
    links: "-1,0,0,0"
    memoryMiB: 81920
    computeCapability: "8.0"
    mode: compute
    migCapable: true
    migInstances:
      - uuid: MIG-d7ad9855-a5b6-51bd-9578-8105a598cf04
        profile: 3g.40gb
        gpuInstance: 2
        capabilityFiles: [/dev/nvidia-caps/nvidia-cap21, /dev/nvidia-caps/nvidia-cap22]
        attributes: {memoryMiB: 40192, multiprocessors: 42, gpuSlices: 3, computeSlices: 3, copyEngines: 3, decoders: 2}
      - uuid: MIG-097cbe24-ab71-5237-8549-a663ccc04293
        profile: 2g.20gb
        gpuInstance: 3
        capabilityFiles: [/dev/nvidia-caps/nvidia-cap30, /dev/nvidia-caps/nvidia-cap31]
        attributes: {memoryMiB: 19968, multiprocessors: 28, gpuSlices: 2, computeSlices: 2, copyEngines: 2, decoders: 1}
      - uuid: MIG-25a466c8-5ef2-593b-a831-f0ee41c73484
        profile: 1g.10gb
        gpuInstance: 9
        capabilityFiles: [/dev/nvidia-caps/nvidia-cap84, /dev/nvidia-caps/nvidia-cap85]
        attributes: {memoryMiB: 9728, multiprocessors: 14, gpuSlices: 1, computeSlices: 1, copyEngines: 1, decoders: 0}
      - uuid: MIG-9e25cfcc-d603-5530-b01d-61b489895866
        profile: 1g.10gb
        gpuInstance: 10
        capabilityFiles: [/dev/nvidia-caps/nvidia-cap93, /dev/nvidia-caps/nvidia-cap94]
        attributes: {memoryMiB: 9728, multiprocessors: 14, gpuSlices: 1, computeSlices: 1, copyEngines: 1, decoders: 0}
  - model: NVIDIA A100-SXM4-80GB
    uuid: GPU-b4a2f332-ce18-5da3-bfab-b3dce0b24a71
    file: /dev/nvidia1
    pci: "0000:47:00.0"
    bridges: pci0000:40/0000:40:01.1
    cpus: "0-31"
    numaNode: 0
    links: "0,-1,0,0"
    memoryMiB: 81920
    computeCapability: "8.0"
    mode: compute
    migCapable: true
    migInstances:
      - uuid: MIG-527b96cd-d353-58ec-9f48-38bb081197f4
        profile: 3g.40gb
        gpuInstance: 1
        capabilityFiles: [/dev/nvidia-caps/nvidia-cap147, /dev/nvidia-caps/nvidia-cap148]
        attributes: {memoryMiB: 40192, multiprocessors: 42, gpuSlices: 3, computeSlices: 3, copyEngines: 3, decoders: 2}
      - uuid: MIG-41bd9ef5-48fe-596d-970b-c55b5a02b73d
        profile: 3g.40gb
        gpuInstance: 2
        capabilityFiles: [/dev/nvidia-caps/nvidia-cap156, /dev/nvidia-caps/nvidia-cap157]
        attributes: {memoryMiB: 40192, multiprocessors: 42, gpuSlices: 3, computeSlices: 3, copyEngines: 3, decoders: 2}
  - model: NVIDIA A100-SXM4-80GB
    uuid: GPU-53b1accb-4742-5e9f-9a2d-39a1c5360258
    file: /dev/nvidia2
    pci: "0000:87:00.0"
    bridges: pci0000:80/0000:80:01.1
    cpus: "32-63"
    numaNode: 1
    links: "0,0,-1,4"
    memoryMiB: 81920
    computeCapability: "8.0"
    mode: compute
    migCapable: true
  - model: NVIDIA A100-SXM4-80GB
    uuid: GPU-e87501df-c23d-5654-9be9-45919d0523e2
    file: /dev/nvidia3
    pci: "0000:c7:00.0"
    bridges: pci0000:c0/0000:c0:01.1
    cpus: "32-63"
    numaNode: 1
    links: "0,0,4,-1"
    memoryMiB: 81920
    computeCapability: "8.0"
    mode: compute
    migCapable: true
