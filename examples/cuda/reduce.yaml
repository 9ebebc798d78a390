# yaml-language-server: $schema=../../schemas/suite.schema.json
- kernel_file: reduce.cu
  pad: false
  kernels:
    - name: "block_sums<{T}>"
      axes: {T: [float, int, half, bfloat16], n: [2**26]}
      global_work_size: [n // 4]
      local_work_size: [256]
      args:
        - {name: in, type: "{T}*", shape: [n], value: [1, 2, 3, 6]}
        - {name: sums, type: "{T}*", shape: [n // 1024], expect: 3072}
        - {name: room, type: "local {T}*", shape: [256]}
