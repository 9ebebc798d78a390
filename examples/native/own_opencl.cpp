// OpenCL code that was there before kerf, unchanged, and the case that times it.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <kerf/opencl.hpp>

class Squares {
 public:
  Squares(const cl::Context& context, std::size_t n)
      : n_(n),
        values_(context, CL_MEM_WRITE_ONLY, n * sizeof(cl_uint)),
        kernel_(cl::Program(context, source, true), "square") {
    kernel_.setArg(0, values_);
  }

  cl::Event compute(const cl::CommandQueue& queue) const {
    cl::Event done;
    queue.enqueueNDRangeKernel(kernel_, cl::NullRange, n_, cl::NullRange, nullptr, &done);
    return done;
  }

  cl_uint at(const cl::CommandQueue& queue, std::size_t index) const {
    cl_uint value = 0;
    queue.enqueueReadBuffer(values_, CL_TRUE, index * sizeof value, sizeof value, &value);
    return value;
  }

 private:
  static constexpr const char* source =
      "kernel void square(global uint* out) { uint i = get_global_id(0); out[i] = i * i; }";

  std::size_t n_;
  cl::Buffer values_;
  cl::Kernel kernel_;
};

void setup_squares(kerf::State& state) {
  const kerf::OpenCL native(state);
  const cl::CommandQueue queue(native.queue(), /*retainObject=*/true);
  const Squares squares(cl::Context(native.context(), /*retainObject=*/true), 1 << 20);
  state.measure({
      .run = [&] { native.hand_over(squares.compute(queue).get(), "square"); },
      .verify = [&] { kerf::expect_eq(squares.at(queue, 1000), 1'000'000); },
  });
}

KERF_PLUGIN(cases) { cases.add("own_opencl/squares", setup_squares); }
