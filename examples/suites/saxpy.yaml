# yaml-language-server: $schema=../../schemas/suite.schema.json
- suite_name: saxpy
  kernel_file: saxpy.cl
  kernels:
    - name: saxpy
      axes:
        n: [4096, 2**20]
        group: [64, 256]
      global_work_size: [n]
      local_work_size: [group]
      args:
        - {name: a, type: float, value: 2}
        - {name: x, type: float*, shape: [n], value: 3}
        - {name: y, type: float*, shape: [n], value: 1, reset: true, expect: 7}
        - {name: n, type: int, value: n}
      bytes: 12 * n
      flops: 2 * n
