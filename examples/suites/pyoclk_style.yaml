# Only pyoclk's keys. The result is named vectors.saxpy.padded, and its grid is rounded up to 1024.
- suite_name: vectors
  kernel_file: saxpy.cl
  timer: {prefix: vectors, warmup: 2, repeat: 10}
  kernels:
    - name: saxpy
      suffix: padded
      definition: -cl-mad-enable
      global_work_size: [1000]
      local_work_size: [32]
      args:
        - {name: a, type: float}
        - name: x
          type: array
          dtype: float32
          shape: [10, 100]
          value: {method: random, value: [-1, 1]}
        - {name: y, type: array, shape: [10, 100]}
        - {name: n, type: int, value: {method: constant, value: 1000}}
