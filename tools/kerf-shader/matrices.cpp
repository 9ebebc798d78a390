// Cooperative matrices are newer than many builds of SPIRV-Cross and SPIRV-Tools, which refuse a
// whole module for them. Reflection only needs to know what is loaded and stored.
#include <algorithm>
#include <array>
#include <span>
#include <spirv_cross/spirv.hpp>
#include <utility>

#include "base/error.hpp"
#include "steps.hpp"

namespace kerf::shader {
namespace {

// As the specification of SPIR-V numbers them, for Khronos's and for NVIDIA's.
constexpr std::uint32_t first_khr_opcode = 4456;
constexpr std::uint32_t first_nv_opcode = 5358;

// What stands in for a type, a load, a store, a product and a length, and how many of the
// instruction's operands it keeps.
constexpr std::array<std::pair<spv::Op, std::size_t>, 5> stand_ins{{{spv::OpTypeArray, 3},
                                                                    {spv::OpLoad, 3},
                                                                    {spv::OpStore, 2},
                                                                    {spv::OpUndef, 2},
                                                                    {spv::OpUndef, 2}}};

}  // namespace

PlainModule without_matrices(const Words& words) {
  std::span rest(words);
  const auto take = [&](std::size_t count) {
    if (count == 0 || count > rest.size()) throw Error("its SPIR-V is damaged or cut short");
    return std::exchange(rest, rest.subspan(count)).first(count);
  };
  const auto header = take(header_words);
  PlainModule plain{{header.begin(), header.end()}};
  while (!rest.empty()) {
    const auto instruction = take(rest[0] >> spv::WordCountShift);
    std::uint32_t code = instruction[0] & spv::OpCodeMask;
    auto operands = instruction.subspan(1);
    if (code == spv::OpCapability && !operands.empty()) {
      plain.capabilities.push_back(operands[0]);
      if (operands[0] == khr_matrix_capability) continue;
    }
    if (const std::uint32_t at = std::min(code - first_khr_opcode, code - first_nv_opcode);
        at < stand_ins.size()) {
      code = stand_ins.at(at).first;
      operands = operands.first(std::min(operands.size(), stand_ins.at(at).second));
    }
    plain.words.push_back(static_cast<std::uint32_t>(operands.size() + 1) << spv::WordCountShift |
                          code);
    plain.words.insert(plain.words.end(), operands.begin(), operands.end());
  }
  return plain;
}

}  // namespace kerf::shader
