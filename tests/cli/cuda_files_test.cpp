// CUDA C++ through NVRTC, on a fake card that runs nothing.
#include "support/fake_nvidia.hpp"

namespace kerf::test {
namespace {

class CudaFiles : public FakeNvidia {
 protected:
  CudaFiles() {
    write("sum.cu", R"(#include <cuda_runtime.h>
      #include <cstdint>
      #include <iostream>
      #include <vector>
      #define BOTH __host__ __device__
      using namespace std;
      namespace math {
      using Count = std::uint32_t;
      BOTH inline Count twice(Count n) { return 2 * n; }
      template <typename T, int Step = 1>
      __global__ void __launch_bounds__(256) sum(const T* __restrict__ in, T* out, Count n) {
        extern __shared__ unsigned char bytes[];
        T* near = reinterpret_cast<T*>(bytes);
        near[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
        out[blockIdx.x] = near[twice(n) % Step];
      }
      }
      extern "C" { __global__ void kernel(float3* p) { p[blockIdx.y].x = 1; } }
      static void launch(std::vector<float>& values) {
        math::sum<float><<<1, 1>>>(values.data(), nullptr, 1);
      }
      int main() { std::cout << printf("host"); })");
    write("s.yaml", R"(
      - kernel_file: sum.cu
        kernels:
        - name: "math::sum<{T}, 2>"
          axes: {T: [uint, __half, bfloat16]}
          global_work_size: [512]
          local_work_size: [256]
          args:
          - {type: "{T}*", shape: [512], value: 1}
          - {type: auto*, shape: [2]}
          - {type: uint, value: 512}
          - {type: "local {T}*", shape: [256]})");
  }
};

TEST_F(CudaFiles, WithNoCudaDeviceTheyAreListedAndRunSaysWhy) {
  EXPECT_THAT(kerf_json({"list", "s.yaml"}).column("cases", "case"),
              ElementsAre("math::sum/T:uint", "math::sum/T:__half", "math::sum/T:bfloat16"));
  const Outcome outcome = run({"s.yaml"});
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("its kernel is for CUDA alone"));
}

TEST_F(CudaFiles, ExecReadsTemplatesSharedMemoryAndVectorsOfThree) {
  const auto suite_of = [&](Words words) {
    words.insert(words.begin(), {"exec", "sum.cu", "--emit-suite", "-"});
    const Outcome outcome = kerf(words);
    return outcome.out + outcome.err;
  };
  EXPECT_THAT(suite_of({"--axis", "T=float,half", "--local", "256", "--kernel", "math::sum"}),
              AllOf(HasSubstr("math::sum<{T}, 1>"), HasSubstr(R"({name: in, type: "{T}*")"),
                    HasSubstr("type: uint, value: global"), HasSubstr("local uchar*")));
  EXPECT_THAT(suite_of({"--kernel", "kernel"}),
              AllOf(HasSubstr("float[3]*"), HasSubstr("--global 1024x1024")));
  EXPECT_THAT(suite_of({"--kernel", "math::sum"}), HasSubstr("--local SIZE"));
  EXPECT_THAT(kerf({"exec", "sum.cu", "--kernel", "kernel"}).err,
              AllOf(HasSubstr("for CUDA alone"), Not(HasSubstr("printf"))));
}

TEST_F(CudaFiles, ASuitesVectorOfThreeHasNoGap) {
  write("s.yaml", R"(
    {kernel_file: sum.cu, kernels: [{name: kernel, global_work_size: [4], args: [
      {type: float3*, shape: [4], value: [1, 2, 3, 4, 5]}]}]})");
  EXPECT_TRUE(refused(kerf({"list", "s.yaml"}), "does not repeat evenly over 12"));
}

TEST_F(CudaFiles, SharedMemoryIsFoundAtFileScopeAndThroughHelpers) {
  write("k.cu", R"(
    template <class T> struct Shared {
      __device__ operator T*() { extern __shared__ int words[]; return (T*)words; }
    };
    extern __shared__ __align__(8) double far[];
    __device__ double first() { return far[0]; }
    template <class T> __global__ void cast(T* out) { T* near = Shared<T>(); *out = *near; }
    __global__ void called(double* out) { *out = first(); }
    __global__ void plain(double* out) { *out = 1; })");
  const auto suite_of = [&](const char* kernel) {
    return kerf({"exec", "k.cu", "--kernel", kernel, "--local", "64", "--emit-suite", "-"}).out;
  };
  EXPECT_THAT(suite_of("cast"), HasSubstr("{name: words, type: local uchar*, shape: [64, 8]}"));
  EXPECT_THAT(suite_of("called"), HasSubstr("{name: far, type: local double*, shape: [64]}"));
  EXPECT_THAT(suite_of("plain"), AllOf(HasSubstr("name: plain"), Not(HasSubstr("type: local"))));
}

// Label: slow
TEST_F(CudaFiles, TheExampleCompilesThroughNvrtcForEachOfItsTypes) {
  if (!has_nvrtc()) GTEST_SKIP() << "this machine has no NVRTC";
  const Path suite = Path(KERF_SOURCE_DIR) / "examples/cuda/reduce.yaml";
  const Outcome outcome =
      run({suite, "--backend", "cuda", "--param", "n=1024"}, with_library("fake_cuda"));
  // The fake card writes nothing, so each case gets as far as its check.
  EXPECT_THAT(outcome.column("results", "message"),
              AllOf(testing::SizeIs(4), testing::Each(HasSubstr("expected 3072"))));
  EXPECT_EQ(kerf({"list", suite}).err, "");
}

// Label: slow
TEST_F(CudaFiles, EachTypeIsInstantiatedThroughNvrtcWithoutTheHostCode) {
  if (!has_nvrtc()) GTEST_SKIP() << "this machine has no NVRTC";
  const Words words{"s.yaml", "--backend", "cuda"};
  const Outcome outcome = run(words, with_library("fake_cuda"));
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("ok", "ok", "ok")) << outcome;
  EXPECT_EQ(outcome.result("math::sum/T:bfloat16")["context"]["instances"],
            "math::sum<bfloat16, 2>");
  write("sum.cu",
        "\n\nnamespace math { template <class T, int> __global__ void sum() { T::no(); } }");
  write("s.yaml",
        "- {kernel_file: sum.cu, kernels: [{name: 'math::sum<half, 1>', global_work_size: [4], "
        "args: []}]}");
  EXPECT_THAT(run(words, with_library("fake_cuda")).message("math::sum<half, 1>"),
              HasSubstr("sum.cu(3): error"));
}

// Label: slow
TEST_F(CudaFiles, Fp8IsDataAndATensorMapNeedsHostCode) {
  write("k.cu", R"(#include <cuda.h>
    #include <cuda_fp8.h>
    __global__ void narrow(const __nv_fp8_e4m3* a, __nv_fp8x4_e5m2* b) { b[0].__x = a[0].__x; }
    __global__ void tiled(const __grid_constant__ CUtensorMap map) {})");
  EXPECT_TRUE(refused(kerf({"exec", "k.cu", "--kernel", "tiled"}), "map`; launch the kernel from"));
  const Words narrow{"exec",     "k.cu", "--kernel",     "narrow",
                     "--global", "8",    "--emit-suite", "k.yaml"};
  EXPECT_EQ(kerf(narrow).code, 0);
  EXPECT_THAT(read("k.yaml"), AllOf(HasSubstr("fp8_e4m3*"), HasSubstr("fp8_e5m2[4]*")));
  if (!has_nvrtc()) GTEST_SKIP() << "this machine has no NVRTC";
  const Outcome outcome = run({"k.yaml", "--backend", "cuda"}, with_library("fake_cuda"));
  EXPECT_THAT(outcome.column("results", "status"), ElementsAre("ok")) << outcome;
}

}  // namespace
}  // namespace kerf::test
