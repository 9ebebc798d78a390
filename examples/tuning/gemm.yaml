# yaml-language-server: $schema=../../schemas/suite.schema.json
- suite_name: gemm
  kernel_file: gemm.cl
  kernels:
    - name: gemm
      axes:
        n: [256]
        TM: [16, 32, 64, 128]
        TN: [16, 32, 64, 128]
        TK: [8, 16, 32]
        WM: [1, 2, 4, 8]
        WN: [1, 2, 4, 8]
        VECTOR: [1, 2, 4]
        UNROLL: [1, 2, 4, 8]
        SPREAD: [0, 1]
      where: 32 <= TM / WM * TN / WN && TM / WM * TN / WN <= 1024
      definition: >-
        -DTM={TM} -DTN={TN} -DTK={TK} -DWM={WM} -DWN={WN}
        -DVECTOR={VECTOR} -DUNROLL={UNROLL} -DSPREAD={SPREAD}
      global_work_size: [n / WN, n / WM]
      local_work_size: [TN / WN, TM / WM]
      args:
        - {name: a, type: float*, shape: [n, n], value: random}
        - {name: b, type: float*, shape: [n, n], value: random}
        - {name: c, type: float*, shape: [n, n]}
        - {name: n, type: int, value: n}
      flops: 2 * n**3
