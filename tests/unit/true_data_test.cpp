// Generated data, grids, lists and sweeps are what they claim to be.
#include <gmock/gmock.h>

#include <cmath>

#include "base/quantity.hpp"
#include "property.hpp"
#include "report/text.hpp"
#include "report/views/best_settings.hpp"
#include "sources/suite/parse/instance.hpp"
#include "sources/suite/parse/suite_file.hpp"
#include "worker/device/opencl/build_log.hpp"
#include "worker/device/queue.hpp"

namespace kerf::suite {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

SuiteFile suite_with_keys(const std::string& keys, const std::string& of_suite = "") {
  return read_suite_text(
      "{kernel_file: /dev/null, kernels: [{name: k, " + keys + "}]" + of_suite + "}", {});
}

TEST(TrueData, RandomValuesLieInTheirRangeInEveryTypeOrTheRangeIsRefused) {
  test::expect_always([] {
    const DataType type = *opencl_type(*rc::gen::element("half", "float", "double", "int"));
    const Number low = *rc::gen::inRange(-40000, 40000) / 8.0L;
    const Number high = low + std::ldexp(1.0L, *rc::gen::inRange(-14, 6));
    try {
      const Array values = random_array(type, 256, low, high, 1);
      for (std::size_t at = 0; at < values.size(); ++at)
        RC_ASSERT(values.at(at) >= low && values.at(at) < high);
    } catch (const Error&) {
      const bool may_be_empty =
          type.is_integer() ? std::ceil(low) >= high : type.lane_bytes == 2 && high - low < 4;
      RC_ASSERT(may_be_empty);
    }
  });
}

TEST(TrueData, ARandomIntegerScalarStaysBelowAFractionalBound) {
  const SuiteFile file = suite_with_keys(
      "global_work_size: [4], args: [{type: int, value: {method: random, value: [2, 2.5]}}]");
  Operand operand = instantiate(file.benchmarks[0], Scope({})).operands[0];
  for (operand.seed = 0; operand.seed < 20; ++operand.seed)
    EXPECT_EQ(make_content(*operand.argument->value, operand, Scope({}), {}).at(0), 2);
}

TEST(TrueData, OnlyASuiteOfPyoclksHasItsGroupsCutDownToTheGrid) {
  const auto grid = [](const std::string& more) {
    const SuiteFile file =
        suite_with_keys("args: [], global_work_size: [13, 1], local_work_size: [3, 16]", more);
    const Call call = instantiate(file.benchmarks[0], Scope({})).calls[0];
    return spell_extent(call.global) + "/" + spell_extent(call.local);
  };
  EXPECT_EQ(grid(""), "18x4/3x4");
  EXPECT_EQ(grid(", pad: true"), "24x16/3x16");
}

TEST(TrueData, GroupedDigitsAreToldFromAList) {
  for (const char* number : {"1,000", "8,1,024", "1,048,576", "16,384, 65,536", "64, 65,536"})
    EXPECT_TRUE(find_grouped_digits(number)) << number;
  for (const char* list : {"", "64,128,256", "1, 000", "640,480", "001,010", "0,100, 7", "1,2, 3"})
    EXPECT_FALSE(find_grouped_digits(list)) << list;
  EXPECT_THAT(suite_with_keys("args: [], axes: {n: [16,384, 8]}, global_work_size: [n]").warnings,
              ElementsAre(HasSubstr("16,384 is a list of 2")));
  EXPECT_THAT(suite_with_keys("args: [], global_work_size: [16, 384, 8]").warnings, ElementsAre());
}

TEST(TrueData, ABuildIsSkippedOnlyIfALackOfTheDeviceExplainsItsErrors) {
  const auto lack = [](const std::string& log) {
    return opencl::missing_feature(log, "cl_khr_fp16", {}).value_or("a mistake");
  };
  const std::string half = "error: k.cl:3:1: declaring variable of type 'half' is not allowed\n";
  const std::string typo = "error: half.cl:4:1: use of undeclared identifier 'typo'\n";
  EXPECT_THAT(lack(half), HasSubstr("half precision"));
  EXPECT_EQ(lack("warning: unsupported extension 'cl_khr_fp16'\n" + typo), "a mistake");
  EXPECT_EQ(lack(half + typo), "a mistake");
  EXPECT_EQ(lack(typo + half), "a mistake");
  EXPECT_EQ(lack("k.cl:1:1: error: use of undeclared identifier 'double4'\n" + typo), "fp64");
}

TEST(TrueData, ARequiredGroupIsAShapeAndNoLimit) {
  const Signature signature{.name = "k",
                            .device_max_group_size = 1024,
                            .max_group_shape = {1024, 1024, 64},
                            .required_group = {16, 16, 1}};
  DispatchSize shape{.dimensions = 2, .global = {512, 512, 1}};
  apply_required_group(signature, shape);
  EXPECT_THAT(shape.local, ElementsAre(16, 16, 0));
  EXPECT_NO_THROW(check_call(signature, shape, {}));
  shape.local = {256, 1, 0};
  EXPECT_THAT(
      [&] { check_call(signature, shape, {}); },
      testing::ThrowsMessage<CaseError>(HasSubstr("is 16x16x1, but the local size is 256x1x1")));
}

TEST(TrueData, APluginsSweepHasColumnsAndABestSettingByTagOrByName) {
  std::vector<Result> results;
  for (const char* size : {"1", "2"}) {
    for (const char* group : {"8", "16"}) {
      Result& result = results.emplace_back();
      result.definition = {.family = "k", .params = {{"n", size}, {"group", group}}};
      result.launches = {{.medians = {.device_ns = 1000.0 / std::stoi(group) * std::stoi(size)}}};
    }
  }
  EXPECT_THAT(sweep_text(results), testing::ContainsRegex("n +group +median\n1 +8 +125 ns\n"));
  EXPECT_EQ(best_settings(results).at(1).problem, "k/n:2");
  EXPECT_EQ(best_settings(results).at(1).fastest, &results[3]);
  for (Result& result : results) result.definition.tags = {"tune:n"};
  EXPECT_EQ(best_settings(results).at(1).problem, "k/group:16");
  EXPECT_EQ(best_settings(results).at(1).fastest, &results[1]);
}

}  // namespace
}  // namespace kerf::suite
