- kernel_file: spin.cl
  pad: false
  kernels:
    - name: spin
      axes: {more: [1, 20, 40]}
      tags: [slow]
      definition: -DMORE={more}
      global_work_size: [1]
      args: [{name: out, type: float*, shape: [1], value: 1, reset: true, expect: 1}]
