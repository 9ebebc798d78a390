"""An ordinary wgpu script, which knows nothing of kerf. It needs `pip install wgpu`."""

import wgpu

SOURCE = """
@group(0) @binding(0) var<storage, read_write> x: array<f32>;

@compute @workgroup_size(256)
fn fill(@builtin(global_invocation_id) at: vec3u) { x[at.x] = f32(at.x); }

@compute @workgroup_size(256)
fn waves(@builtin(global_invocation_id) at: vec3u) { x[at.x] = sin(x[at.x]) + cos(x[at.x]); }
"""
GROUPS = 1024

device = wgpu.gpu.request_adapter_sync().request_device_sync()
module = device.create_shader_module(code=SOURCE)
buffer = device.create_buffer(size=4 * 256 * GROUPS, usage="STORAGE | COPY_SRC")
encoder = device.create_command_encoder()
for entry, calls in (("fill", 10), ("waves", 20)):
    stage = {"module": module, "entry_point": entry}
    pipeline = device.create_compute_pipeline(layout="auto", compute=stage)
    entries = [{"binding": 0, "resource": {"buffer": buffer}}]
    group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    work = encoder.begin_compute_pass()
    work.set_pipeline(pipeline)
    work.set_bind_group(0, group)
    for _ in range(calls):
        work.dispatch_workgroups(GROUPS)
    work.end()
device.queue.submit([encoder.finish()])
print(device.queue.read_buffer(buffer, size=4).cast("f")[0])
