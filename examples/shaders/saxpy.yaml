# A shader's arguments are its buffers by binding, and then its push constants.
- kernel_file: saxpy.comp
  kernels:
    - name: saxpy
      axes: {n: [2**20], ITEMS: [1, 4]}
      definition: --spec ITEMS={ITEMS}
      global_work_size: [n / ITEMS]
      bytes: 12 * n
      args:
        - {name: x, type: float*, shape: [n], value: 3}
        - {name: y, type: float*, shape: [n], value: 1}
        - {name: result, type: float*, shape: [n], expect: 7}
        - {name: a, type: float, value: 2}
