- kernel_file: scale.comp
  kernels:
    - name: scale
      axes: {factor: [2, 3]}
      definition: --spec FACTOR={factor} -DMORE=100 --target-env=vulkan1.1
      global_work_size: [32]
      local_work_size: [8]
      args:
        - {name: x, type: uint*, shape: [32], value: 5}
        - {name: y, type: uint*, shape: [32], expect: 5 * factor + 106}
        - {name: first, type: uint, value: 7}
        - {name: second, type: uint, value: 1}
- kernel_file: seven.spv
  kernels:
    - name: main
      global_work_size: [1]
      args: [{name: value, type: int*, shape: [1], expect: 7}]
