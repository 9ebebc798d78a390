# yaml-language-server: $schema=../../schemas/suite.schema.json
- suite_name: power
  kernel_file: power.cl
  kernels:
    - name: multiply
      axes: {n: [65536], fuse: [0, 1]}
      global_work_size: [n]
      args:
        - {name: a_re, type: float*, shape: [n], value: [3, 6]}
        - {name: a_im, type: float*, shape: [n], value: [4, 8]}
        - {name: b, type: float*, shape: [n], value: 2}
        - {name: clipped, type: float*, shape: [n], expect: [100, 250]}
        - {name: ceiling, type: float, value: 250}
      transform:
        inputs: [a, b]
        outputs: [c]
        types: {c: complex64}
        connect:
          - {to: a, use: combine_complex, inputs: [a_re, a_im]}
          - {to: c, use: squared_magnitude, outputs: [power]}
          - {to: power, code: "clipped = min(power, ceiling);", outputs: [clipped], scalars: [ceiling]}
        fused: fuse
