# Has every key of version 1.
- suite_name: in pyoclk's spellings
  kernel_file: kernels.cl
  include: [headers]
  pad: true
  timer: {prefix: old, warmup: 1, repeat: 2}
  kernels:
    - name: add/label
      suffix: padded
      definition: -DT=float
      global_work_size: [30]
      local_work_size: [-1]
      args:
        - {name: in, type: array, dtype: float32, shape: [5, 6], value: {generate: random, value: [0, 1]}}
        - {name: out, type: array, shape: [5, 6], reset: false}
        - {name: by, type: float, value: {method: constant, value: 2}}
- suite_name: in kerf's
  kernel_file: kernels.cl
  include: [headers]
  pad: false
  axes:
    T: [int]
  kernels:
    - name: add
      axes:
        n: {from: 8, to: 2**5, times: 4}
        group: {from: 4, to: 16, step: 12}
      where: group <= n
      tune: [group]
      tags: [small]
      timing: span
      definition: -DT={T}
      global_work_size: [n]
      local_work_size: [group]
      bytes: 12 * n
      flops: 3 * n
      args:
        - {name: in, type: "{T}*", shape: [n], value: {method: random, value: [0, 99], seed: 3}}
        - {name: out, type: "{T}*", shape: [n], value: index, reset: true, expect: reference}
        - {name: by, type: "{T}", value: 5}
      reference: {name: add_alone, global_work_size: [1], args: [in, out, by, {type: int, value: n}]}
    - name: twice
      definition: -DT=int
      global_work_size: [4]
      local_work_size: [4]
      show: 4
      args:
        - {name: in, type: int*, shape: [4], value: {file: four.bin}}
        - {name: middle, type: int*, shape: [4], expect: [4, 3, 2, 1], save: middle.npy}
        - {name: out, type: int*, shape: [4], expect: [2, 1, 4, 3]}
        - {name: near, type: local int*, shape: [4]}
      steps:
        - {name: reverse, args: [in, middle, near]}
        - name: reverse
          kernel_file: kernels.cl
          definition: -DT=long
          global_work_size: [4]
          local_work_size: [2]
          args: [in, out, near]
    - name: pick
      definition: -DT=int
      global_work_size: [1]
      args:
        - {name: in, type: image2d, dtype: uint8, shape: [1, 2], channels: 4, normalized: true, value: 51}
        - {name: how, type: sampler, edge: repeat, linear: true, normalized: true}
        - {name: out, type: float*, expect: 0.2, tolerance: {relative: 1e-5, absolute: 1e-9}}
- suite_name: transformed
  kernel_file: copy.cl
  kernels:
    - name: copy
      global_work_size: [64]
      args:
        - {name: re, type: float*, shape: [64], value: 3}
        - {name: im, type: float*, shape: [64], value: 4}
        - {name: less, type: float*, shape: [64], expect: 20}
        - {name: by, type: float, value: 5}
      transform:
        inputs: [a]
        outputs: [b]
        scalars: []
        types: {b: complex64}
        fused: false
        connect:
          - {to: a, use: combine_complex, inputs: [re, im]}
          - {to: b, use: squared_magnitude, outputs: [power]}
          - {to: power, code: less = power - by;, outputs: [less], scalars: [by]}
