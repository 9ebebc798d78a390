// Gives a module's specialization constants their values, and reads what then follows.
#include <algorithm>
#include <bit>
#include <cstring>
#include <spirv-tools/optimizer.hpp>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "module.hpp"

namespace kerf::shader {
namespace {

using spirv_cross::SpecializationConstant;
using spirv_cross::SPIRType;
using Constants = std::map<std::uint32_t, ShaderConstant>;

constexpr spv_target_env newest_spirv = SPV_ENV_UNIVERSAL_1_6;

Words words_of(const std::string& bytes) {
  Words words(bytes.size() / sizeof(std::uint32_t));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(std::uint32_t));
  if (words.empty() || words[0] != spv::MagicNumber) {
    throw Error("it is no SPIR-V binary; {}",
                bytes.find("OpCapability") == std::string::npos
                    ? "a file of GLSL must end in .comp or .glsl"
                    : "it looks like its text, which spirv-as turns into one");
  }
  if (bytes.size() % sizeof(std::uint32_t) != 0) throw Error("its SPIR-V is cut short");
  return words;
}

std::optional<std::uint64_t> bits_of(const std::string& text, const SPIRType& type) {
  if (type.basetype == SPIRType::Boolean) {
    if (text == "true" || text == "1") return 1;
    return text == "false" || text == "0" ? std::optional(0) : std::nullopt;
  }
  if (type.basetype == SPIRType::Float || type.basetype == SPIRType::Double) {
    const auto real = parse_number<double>(text);
    if (!real) return std::nullopt;
    return type.width == 64 ? std::bit_cast<std::uint64_t>(*real)
                            : std::bit_cast<std::uint32_t>(static_cast<float>(*real));
  }
  const bool has_sign = type.basetype == spirv_cross::to_signed_basetype(type.width);
  const std::uint64_t most = ~std::uint64_t{0} >> (64 - type.width + (has_sign ? 1 : 0));
  if (has_sign && text.starts_with('-')) {
    const auto whole = parse_number<std::int64_t>(text);
    return whole && std::cmp_less_equal(-(*whole + 1), most) ? whole : std::nullopt;
  }
  const auto whole = parse_number<std::uint64_t>(text);
  return whole <= most && type.basetype != SPIRType::Half ? whole : std::nullopt;
}

ShaderConstant read_constant(const Module& module, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) throw Error("--spec: '{}' is not of the form NAME=VALUE", text);
  const std::string name = text.substr(0, equals);
  std::vector<std::string> names;
  for (const SpecializationConstant& each : module.get_specialization_constants()) {
    std::vector<std::string> own = module.names_of(each.id);
    own.push_back(std::to_string(each.constant_id));
    names.push_back(own.front());
    if (std::ranges::count(own, name) == 0) continue;
    const SPIRType& type = module.get_type(module.get_constant(each.id).constant_type);
    const auto bits = bits_of(text.substr(equals + 1), type);
    if (!bits)
      throw Error("--spec: the type of {} cannot hold '{}'", name, text.substr(equals + 1));
    return {each.constant_id, type.basetype == SPIRType::Boolean ? 4 : type.width / 8, *bits};
  }
  throw Error("--spec: it has no specialization constant '{}'{}", name,
              names.empty() ? "" : "; " + spelling_hint(name, names));
}

// A side's constant may share its id with one that has a name and another default. That one holds.
std::array<GroupSide, 3> read_group(const Module& module, Constants& constants) {
  std::array<SpecializationConstant, 3> own{};
  const std::uint32_t vector =
      module.get_work_group_size_specialization_constants(own[0], own[1], own[2]);
  std::array<GroupSide, 3> group;
  for (std::uint32_t at = 0; at < group.size(); ++at) {
    GroupSide& side = group.at(at);
    const bool has_ids = module.entry().flags.get(spv::ExecutionModeLocalSizeId);
    side.size =
        vector != 0
            ? module.get_constant(vector).scalar(0, at)
            : module.get_execution_mode_argument(
                  has_ids ? spv::ExecutionModeLocalSizeId : spv::ExecutionModeLocalSize, at);
    if (vector == 0 && has_ids) side.size = module.get_constant(side.size).scalar();
    if (own.at(at).id == 0 || !module.has_decoration(own.at(at).id, spv::DecorationSpecId))
      continue;
    side.id = own.at(at).constant_id;
    side.size = module.get_constant(own.at(at).id).scalar();
    for (const SpecializationConstant& each : module.get_specialization_constants()) {
      if (each.constant_id == side.id && !module.get_name(each.id).empty())
        side.size = module.get_constant(each.id).scalar();
    }
    const auto [entry, fresh] =
        constants.try_emplace(side.id, ShaderConstant{side.id, 4, side.size});
    side.is_free = fresh;
    side.size = static_cast<std::uint32_t>(entry->second.bits);
  }
  if (std::ranges::count(group, 0, &GroupSide::size) > 0) throw Error("its work-group is empty");
  return group;
}

// None if SPIRV-Tools is too old to read the module.
std::optional<Words> optimised(const Words& words, spvtools::Optimizer& optimizer) {
  optimizer.SetMessageConsumer([](auto&&...) {});
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  Words result;
  if (!optimizer.Run(words.data(), words.size(), &result, options)) return std::nullopt;
  return result;
}

// The driver gets the constants as any program gives them. This copy only tells the arrays' sizes.
Words specialised(const Words& words, const Constants& constants) {
  std::unordered_map<std::uint32_t, Words> values;
  for (const auto& [id, constant] : constants) {
    values[id] = {static_cast<std::uint32_t>(constant.bits)};
    if (constant.bytes == 8) values[id].push_back(static_cast<std::uint32_t>(constant.bits >> 32));
  }
  spvtools::Optimizer optimizer(newest_spirv);
  optimizer.RegisterPass(spvtools::CreateSetSpecConstantDefaultValuePass(values))
      .RegisterPass(spvtools::CreateFreezeSpecConstantValuePass())
      .RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass());
  return optimised(words, optimizer).value_or(words);
}

// Without the padding, which is the driver's choice.
std::uint64_t packed_bytes(const Module& module, const SPIRType& type) {
  if (!type.array.empty())
    return module.length_of(type) * packed_bytes(module, module.get_type(type.parent_type));
  if (type.basetype != SPIRType::Struct) {
    const std::uint64_t bytes = type.basetype == SPIRType::Boolean ? 4 : type.width / 8;
    return bytes * type.vecsize * type.columns;
  }
  std::uint64_t sum = 0;
  for (const std::uint32_t member : type.member_types)
    sum += packed_bytes(module, module.get_type(member));
  return sum;
}

void read_shared_bytes(const Module& module, const Uses& uses, Shader& shader) {
  std::set<std::uint32_t> active;
  for (const auto* places : {&uses.read, &uses.written, &uses.changed_atomically}) {
    for (const Uses::Place& each : *places) active.insert(each.variable);
  }
  for (const std::uint32_t id : module.variables_in(spv::StorageClassWorkgroup)) {
    if (!active.contains(id)) continue;
    const SPIRType& type = module.get_type(module.get_type_from_variable(id).parent_type);
    const std::uint64_t bytes = packed_bytes(module, type);
    const bool is_overlaid = module.has_decoration(type.self, spv::DecorationBlock);
    shader.shared_bytes =
        is_overlaid ? std::max(shader.shared_bytes, bytes) : shader.shared_bytes + bytes;
  }
}

void read_dimensions(const Module& module, const Uses& uses, Shader& shader) {
  for (std::uint32_t at = 0; at < shader.group.size(); ++at) {
    if (shader.group.at(at).size > 1) shader.dimensions = at + 1;
  }
  for (const auto& [variable, component] : uses.read) {
    const std::uint32_t built_in = module.get_decoration(variable, spv::DecorationBuiltIn);
    if (built_in != spv::BuiltInGlobalInvocationId && built_in != spv::BuiltInWorkgroupId) continue;
    if (!component) shader.most_dimensions = 3;
    if (component && *component < 3)
      shader.dimensions = std::max(shader.dimensions, *component + 1);
  }
  shader.most_dimensions = std::max(shader.most_dimensions, shader.dimensions);
}

Shader read_shader(Words words, const ReflectionRequest& request) {
  const PlainModule plain = without_matrices(words);
  const Module given(plain.words, request.kernel);
  Constants constants;
  for (const std::string& text : request.constants) {
    const ShaderConstant constant = read_constant(given, text);
    constants[constant.id] = constant;
  }
  Shader shader{.entry = given.entry().orig_name, .group = read_group(given, constants)};
  for (const auto& entry : constants) shader.constants.push_back(entry.second);
  for (const SpecializationConstant& each : given.get_specialization_constants())
    shader.takes_local_bytes |=
        std::ranges::count(given.names_of(each.id), local_bytes_constant) > 0;

  const Module module(specialised(plain.words, constants), request.kernel);
  const Uses uses = module.find_uses();
  read_resources(module, uses, shader);
  read_shared_bytes(module, uses, shader);
  read_dimensions(module, uses, shader);
  shader.float_atomics = uses.float_atomics;
  shader.has_loop = module.has_loop();
  shader.capabilities = plain.capabilities;
  for (const auto& each : given.get_declared_extensions()) shader.extensions.push_back(each);

  if (request.optimises) {
    spvtools::Optimizer optimizer(newest_spirv);
    const auto better = optimised(words, optimizer.RegisterPerformancePasses());
    if (!better) throw Error("-O: SPIRV-Tools cannot optimise it");
    words = *better;
  }
  spvtools::SpirvTools(newest_spirv).Disassemble(words, &shader.assembly);
  shader.spirv = bytes_of(words);
  return shader;
}

}  // namespace

Shader reflect(const ReflectionRequest& request) {
  try {
    return read_shader(words_of(request.spirv), request);
  } catch (const spirv_cross::CompilerError& error) {
    throw Error("its SPIR-V is damaged, or newer than the SPIRV-Cross that kerf was built with: {}",
                error.what());
  }
}

}  // namespace kerf::shader
