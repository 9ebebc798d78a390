"""`kerf capture` on the kinds of launch that a program can make, through PyOpenCL's own loader."""

import re
import shutil
import sys
import textwrap

import numpy as np

HEAD = """
import ctypes, os, threading, numpy as np, pyopencl as cl
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
def buffer(values, flags=0):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR | flags, hostbuf=values)
def build(source, options=[]):
    return cl.Program(context, source).build(options)
ramp = np.arange(1024, dtype="f4")
"""


def capture(project, script, status=0):
    """The rows of the list of kernels, by their names."""
    file = project.write("app.py", HEAD + textwrap.dedent(script))
    words = ["capture", "--concurrent", "--out", "out", "--", sys.executable, file]
    project.call("kerf", *words, status=status)
    rows = (project.folder / "out" / "kernels.txt").read_text().splitlines()[1:]
    return {row.split()[1]: row for row in rows}


def assert_replayed(project, names):
    results = project.run("out")
    assert {name: each["verified"] for name, each in results.items()} == dict.fromkeys(names, True)
    assert "warning" not in project.err


def test_headers_options_local_memory_structs_and_offsets_are_kept(project):
    project.write("include/twice.h", "#define TWICE(x) (2 * (x))")
    capture(
        project,
        """
        program = build('''#include "twice.h"
          typedef struct { char small; float large; } Pair;
          kernel void mixed(global float4* x, local float* near, Pair pair, float2 both,
                            float odd) {
            near[get_local_id(0)] = TWICE(get_global_id(0)) + get_global_offset(0);
            x[get_global_id(0)] *= near[get_local_id(0)] * pair.large * both.y + (WORD);
            x[get_global_id(0)].w = odd;
          }''', ['-I', 'include', '-DWORD=3'])
        pair = np.array([(1, 0.1)], np.dtype("i1,f4", align=True))
        x = buffer(ramp, cl.mem_flags.HOST_NO_ACCESS)
        program.mixed(queue, (128,), (16,), x, cl.LocalMemory(64), pair, np.float32([0, 1e-3]),
                    np.float32("nan"), global_offset=(32,)).wait()
        """,
    )
    shutil.rmtree(project.folder / "include")
    assert_replayed(project, ["mixed"])
    before, after = (
        np.load(project.folder / f"out/data/mixed.x{end}.npy") for end in ("", ".after")
    )
    np.testing.assert_array_equal(before.ravel(), np.arange(1024))
    np.testing.assert_array_equal(np.isnan(after[:, 3]).nonzero()[0], np.arange(32, 160))


def test_sub_buffers_aliases_queues_and_threads(project):
    rows = capture(
        project,
        """
        program = build('''
          kernel void apart(global const float* a, global float* b) { b[get_global_id(0)] = a[0]; }
          kernel void alias(global float* a, global float* b) { a[0] = 5; b[1] = b[0]; }
          kernel void overlap(global float* a, global float* b) { b[256] = 7; a[1] = a[0] + b[1]; }
          kernel void fill(global float* a, float v) { a[get_global_id(0)] = v; }''')
        whole = buffer(ramp)
        program.apart(queue, (256,), None, whole[1024:2048], whole[2048:3072])
        program.alias(queue, (1,), None, whole, whole)
        program.overlap(queue, (1,), None, whole[1024:3072], whole[:2048])
        def work(size):
            out_of_order = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
            own = cl.CommandQueue(context, properties=out_of_order)
            fill = cl.Kernel(program, "fill")
            for _ in range(50):
                fill(own, (size,), None, buffer(ramp), np.float32(size)).wait()
        threads = [threading.Thread(target=work, args=[size]) for size in (8, 16, 16)]
        for step in ("start", "join"):
            for thread in threads: getattr(thread, step)()
        queue.finish()
        """,
    )
    assert_replayed(project, ["apart", "alias", "overlap", "fill.8", "fill.16"])
    assert [rows[name].split()[3] for name in ("fill.8", "fill.16")] == ["50", "100"]
    assert "view: b, offset: 1024" in (project.folder / "out/suite.yaml").read_text()


def test_images_and_samplers(project):
    capture(
        project,
        """
        program = build('''
          kernel void shift(read_only image2d_t a, write_only image2d_t b, sampler_t s) {
            const int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(b, at, read_imagef(a, s, at + 2));
          }''')
        a = cl.image_from_array(context, ramp.astype("u1").reshape(8, 32, 4), 4, norm_int=True)
        b = cl.image_from_array(context, np.ones((8, 32, 4), "f4"), 4, mode="w")
        sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST)
        program.shift(queue, (32, 8), None, a, b, sampler).wait()
        """,
    )
    assert_replayed(project, ["shift"])
    assert np.load(project.folder / "out/data/shift.b.after.npy").shape == (8, 32, 4)


def test_binaries_and_linked_programs(project):
    rows = capture(
        project,
        """
        def source(name): return "kernel void %s(global float* a) { a[0] += 1; }" % name
        def from_binary(binary): return cl.Program(context, context.devices, [binary]).build()
        from_binary(build(source("cached")).binaries[0]).cached(queue, (1,), None, buffer(ramp))
        parts = ["float one(void) { return 1; }",
                 "float one(void); kernel void linked(global float* a) { a[0] = one(); }"]
        def link(name, *units):
            program = cl.link_program(context, [cl.Program(context, u).compile() for u in units])
            cl.Kernel(program, name)(queue, (1,), None, buffer(ramp))
        link("linked", *parts)
        if "BINARY" not in os.environ:
            import subprocess, sys
            link("own_type", "typedef int A;", "typedef float A;" + source("own_type"))
            link("own_macro", "#define a b", source("own_macro"))
            open("binary", "wb").write(build(source("foreign")).binaries[0])
            subprocess.run([sys.executable, __file__], env=os.environ | {"BINARY": "1"}, check=True)
        else:
            from_binary(open("binary", "rb").read()).foreign(queue, (1,), None, buffer(ramp))
        queue.finish()
        """,
    )
    assert_replayed(project, ["cached", "linked", "own_type", "own_macro", "foreign"])
    binaries = {name for name, row in rows.items() if "is a binary" in row}
    assert binaries == {"own_type", "own_macro", "foreign"}
    file = project.folder / "out/kernels/foreign.cl"
    file.write_text(re.sub("for .*", "for Another GPU", file.read_text(), count=1))
    assert project.run("out")["foreign"]["message"].endswith("binary for the device Another GPU")


def test_what_cannot_be_replayed_or_checked_is_named(project):
    rows = capture(
        project,
        """
        program = build('''
          kernel void shared(global float* a) { a[0] = 1; }
          kernel void absent(global float* a, global float* b) { a[0] = b == 0; }
          kernel void gated(global float* a) { a[0] = 2; }
          kernel void address(global ulong* a) { a[0] = (ulong)a; }''')
        memory = cl.csvm_empty(context, 4, np.float32)
        program.shared(queue, (1,), None, cl.SVM(memory))
        program.absent(queue, (1,), None, buffer(ramp), None)
        cl.UserEvent(context)  # released, and never set
        program.address(queue, (1,), None, buffer(ramp))
        loader = ctypes.CDLL("libOpenCL.so.1").clGetExtensionFunctionAddressForPlatform
        loader.restype = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 6)
        platform = ctypes.c_void_p(context.devices[0].platform.int_ptr)
        loader(platform, b"clEnqueueCommandBufferKHR")(*[None] * 6)
        gate = cl.UserEvent(context)
        done = program.gated(queue, (1,), None, buffer(ramp), wait_for=[gate])
        gate.set_status(cl.command_execution_status.COMPLETE)
        done.wait()
        """,
    )
    assert "shared virtual memory" in rows["shared"]
    assert "b is a null buffer" in rows["absent"]
    assert "user event" in rows["gated"]
    assert "command buffers, whose kernels are neither recorded" in project.err
    assert re.search("unchecked +its output differs from run to run", rows["address"])
    results = project.run("out")
    assert [(name, each["verified"]) for name, each in results.items()] == [("address", False)]


def test_a_crash_keeps_what_came_before_and_the_launch_that_crashed(project):
    rows = capture(
        project,
        """
        program = build('''kernel void fine(global float* a) { a[0] = 3; }
                           kernel void wild(global float* a, long far) { a[far] = 1; }''')
        program.fine(queue, (1,), None, buffer(ramp))
        program.wild(queue, (1,), None, buffer(ramp), np.int64(1 << 44)).wait()
        """,
        status=128 + 11,
    )
    assert "the program ended during this launch" in rows["wild"]
    assert_replayed(project, ["fine"])
    assert project.run("out/failed", status=3)["wild"]["status"] == "crashed"


def test_a_wrong_edit_fails_beside_sentinels_small_updates_and_a_varying_output(project):
    project.write("one.h", "#define ONE 1")
    project.write("named.h", "")
    rows = capture(
        project,
        """
        program = build('''#include "one.h"
          #define I get_global_id(0)
          kernel void relax(global float* far) { far[I] = I < 8 ? 3 + ONE : 1e9f; }
          kernel void nudge(global float* x) { x[I] += x[I] * 1e-5f; }
          kernel void both(global ulong* a, global int* n) { *a = (ulong)a; *n = 7; }''', ["-I."])
        program.relax(queue, (1024,), None, buffer(ramp))
        program.nudge(queue, (1024,), None, buffer(ramp))
        program.both(queue, (1,), None, buffer(ramp), buffer(ramp))
        source = "#include NAME\\nkernel void named(global float* a) { *a = 1; }"
        build(source, ["-I.", "-DNAME=<named.h>"]).named(queue, (1,), None, buffer(ramp)).wait()
        """,
    )
    assert re.search("unchecked .* a: .* its other arrays are checked", rows["both"])
    assert "one of its headers, which is not in the folder" in rows["named"]
    assert_replayed(project, ["relax", "nudge", "both", "named"])
    (file,) = (each for each in (project.folder / "out/kernels").iterdir() if each.stem != "named")
    text = file.read_text()
    file.write_text(text.replace("3 + ONE", "5").replace("1e-5f", "0").replace("= 7", "= 8"))
    results = project.run("out", status=3)
    assert [results[name]["status"] for name in ("relax", "nudge", "both")] == ["wrong"] * 3
    file.write_text(text + "mistake;")
    line = text.count("\n") + 1
    assert f"{file.name}:{line}:" in project.run("out", status=3)["nudge"]["message"]


def test_an_answer_that_was_there_already_verifies_nothing_and_names_follow_the_launches(project):
    rows = capture(
        project,
        """
        out = buffer(ramp)
        source = "kernel void put(global float* a) { a[get_global_id(0)] = 7; } // %d"
        for number, size in enumerate([1024, 1024, 8]):
            build(source % number).put(queue, (size,), None, out).wait()
        """,
    )
    assert "it changed no array" in rows["put.8"]
    file = project.folder / "out/kernels/put.1024.2.cl"
    assert file.read_text().endswith("// 1\n")
    file.write_text("kernel void put(global float* a) {}")
    assert project.run("out", status=3)["put.1024.2"]["status"] == "wrong"


def test_a_replay_that_is_always_wrong_fails_and_a_lost_record_has_its_cause(project):
    rows = capture(
        project,
        """
        open("n.h", "w").write("#define N 1")
        source = "#include NAME\\nkernel void other(global float* a) { *a = N; }"
        program = build(source, ["-I.", "-DNAME=<n.h>"])
        program.other(queue, (1,), None, buffer(ramp)).wait()
        open("n.h", "w").write("#define N 2")
        os.rename("out", "away")
        program.other(queue, (2,), None, buffer(ramp)).wait()
        os.rename("away", "out")
        """,
    )
    assert re.search("in failed/ .* its replay ended as wrong", rows["other"])
    assert re.search("lacks 1 record: cannot write .*No such file", project.err)
