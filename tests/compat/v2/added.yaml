# Has every key and value that version 2 added.
- kernel_file: added.cl
  pad: false
  kernels:
    - name: shared
      global_work_size: [1]
      args:
        - {name: whole, type: float*, shape: [256], value: 2, reset: true, expect: 2,
           tolerance: {relative: 0, absolute: 1, equal_nan: true}}
        - {name: part, type: float*, view: whole, offset: 512}
    - name: fields
      global_work_size: [1]
      args:
        - {name: pair, type: auto, value: [3, 0.5]}
        - {name: out, type: auto*, shape: [1], expect: 3.5}
    - name: high_bits
      global_work_size: [1]
      args:
        - {name: in, type: bfloat16*, shape: [1], value: 1.5}
        - {name: out, type: float*, shape: [1], expect: 1.5}
- kernel_file: connected.cl
  pad: false
  kernels:
    - name: twice/connected
      global_work_size: [4]
      args:
        - {name: total, type: float*, shape: [4], expect: 3.5}
        - {name: start, type: float, value: 3}
        - {name: term, type: float, value: 1}
        - {name: divisor, type: float, value: 2}
      transform:
        inputs: [in]
        outputs: [out, spare]
        types: {spare: float32}
        connect:
          - {to: in, use: broadcast, scalars: [start]}
          - {to: out, use: add, outputs: [sum], scalars: [term]}
          - {to: sum, use: divide, outputs: [total], scalars: [divisor]}
          - {to: spare, use: ignore}
- kernel_file: fill.cu
  pad: false
  kernels:
    - name: "fill<{T}>"
      axes: {T: [half, int]}
      global_work_size: [4]
      args:
        - {name: out, type: "{T}*", shape: [4], expect: 1}
