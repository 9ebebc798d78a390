# yaml-language-server: $schema=../../schemas/suite.schema.json
- suite_name: transpose
  kernel_file: transpose.cl
  timer: {prefix: transpose}
  kernels:
    - name: tiled
      axes:
        width, height: [[512, 256], [1024, 1024]]
        tile: {from: 8, to: 16, times: 2}
      definition: -DTILE={tile}
      global_work_size: [width, height]
      local_work_size: [tile, tile]
      args:
        - {name: in, type: float*, shape: [height, width], value: random}
        - {name: out, type: float*, shape: [width, height], expect: reference, tolerance: 0}
        - {name: width, type: int, value: width}
        - {name: height, type: int, value: height}
      reference: {name: plain}
      bytes: 8 * width * height
