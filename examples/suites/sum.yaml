# yaml-language-server: $schema=../../schemas/suite.schema.json
- suite_name: sum
  kernel_file: sum.cl
  pad: false
  kernels:
    - name: sum_in_two_passes
      axes: {n: [16384], group: [128, 256]}
      where: n // group <= 256
      args:
        - {name: in, type: float*, shape: [n], value: [1, 2]}
        - {name: partial, type: float*, shape: [n // group]}
        - {name: total, type: float*, shape: [1], expect: 1.5 * n}
        - {name: scratch, type: local float*, shape: [256]}
      steps:
        - name: sum
          global_work_size: [n]
          local_work_size: [group]
          args: [in, partial, scratch]
        - name: sum
          global_work_size: [n // group]
          local_work_size: [n // group]
          args: [partial, total, scratch]
