#include "module.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace kerf::shader {

// Follows each pointer, and each image that is loaded, back to its variable.
class Module::UseFinder final : public OpcodeHandler {
 public:
  explicit UseFinder(const Module& module) : module_(module) {}

  bool handle(spv::Op code, const std::uint32_t* first, std::uint32_t count) override {
    const std::span words(first, count);
    if (code == spv::OpAccessChain || code == spv::OpInBoundsAccessChain) {
      Uses::Place place = place_of(words[2]);
      if (!place.member && count > 3) place.member = constant_in(words[3]);
      places_[words[1]] = place;
    } else if (code == spv::OpCopyObject || code == spv::OpImageTexelPointer) {
      places_[words[1]] = place_of(words[2]);
    } else if (code == spv::OpLoad) {
      note_load(words[0], words[1], place_of(words[2]));
    } else if (code == spv::OpCompositeExtract && places_.contains(words[2])) {
      uses.read.insert({place_of(words[2]).variable, words[3]});
    } else if (code == spv::OpVectorShuffle && places_.contains(words[2])) {
      for (const std::uint32_t component : words.subspan(4))
        uses.read.insert({place_of(words[2]).variable, component});
    } else if (code == spv::OpImageRead || code == spv::OpAtomicLoad) {
      uses.read.insert(place_of(words[2]));
    } else if (code == spv::OpStore || code == spv::OpImageWrite || code == spv::OpAtomicStore ||
               code == spv::OpCopyMemory) {
      uses.written.insert(place_of(words[0]));
      if (code == spv::OpCopyMemory) uses.read.insert(place_of(words[1]));
    } else if (code >= spv::OpAtomicExchange && code <= spv::OpAtomicXor) {
      uses.changed_atomically.insert(place_of(words[2]));
    } else if (code == spv::OpAtomicFAddEXT || code == spv::OpAtomicFMinEXT ||
               code == spv::OpAtomicFMaxEXT) {
      note_float_atomic(code == spv::OpAtomicFAddEXT ? "Add" : "MinMax", words[0],
                        place_of(words[2]));
    } else if (code == spv::OpArrayLength) {
      uses.asked_for_length.insert(place_of(words[2]).variable);
    }
    return true;
  }

  bool begin_function_scope(const std::uint32_t* words, std::uint32_t count) override {
    const auto& parameters = module_.get<spirv_cross::SPIRFunction>(words[2]).arguments;
    for (std::size_t at = 0; at < parameters.size() && at + 3 < count; ++at)
      places_[parameters[at].id] = place_of(words[at + 3]);
    return true;
  }

  Uses uses;

 private:
  Uses::Place place_of(std::uint32_t id) const {
    const auto found = places_.find(id);
    return found == places_.end() ? Uses::Place{id} : found->second;
  }

  std::optional<std::uint32_t> constant_in(std::uint32_t id) const {
    const auto* constant = module_.maybe_get<spirv_cross::SPIRConstant>(id);
    return constant == nullptr ? std::nullopt : std::optional(constant->scalar());
  }

  void note_float_atomic(const char* operation, std::uint32_t type, const Uses::Place& place) {
    const auto* variable = module_.maybe_get<spirv_cross::SPIRVariable>(place.variable);
    const auto storage = variable == nullptr ? spv::StorageClassStorageBuffer : variable->storage;
    const char* memory = storage == spv::StorageClassWorkgroup         ? "Shared"
                         : storage == spv::StorageClassUniformConstant ? "Image"
                                                                       : "Buffer";
    uses.changed_atomically.insert(place);
    uses.float_atomics.insert(
        fmt::format("shader{}Float{}Atomic{}", memory, module_.get_type(type).width, operation));
  }

  // To load an image is not yet to read its pixels.
  void note_load(std::uint32_t type, std::uint32_t result, const Uses::Place& from) {
    if (module_.get_type(type).basetype != spirv_cross::SPIRType::Image) uses.read.insert(from);
    if (!from.member) places_[result] = from;
  }

  const Module& module_;
  std::map<std::uint32_t, Uses::Place> places_;
};

Module::Module(const Words& words, const std::string& kernel) : Compiler(words) {
  std::vector<std::string> names;
  for (const auto& each : get_entry_points_and_stages()) {
    if (each.execution_model == spv::ExecutionModelGLCompute) names.push_back(each.name);
  }
  if (names.empty()) throw Error("it has no compute shader for Vulkan");
  if (names.size() > 1 && std::ranges::count(names, kernel) == 0)
    throw Error("it has the entry points {}; name one as the kernel", join(names, ", "));
  set_entry_point(names.size() == 1 ? names[0] : kernel, spv::ExecutionModelGLCompute);
}

Uses Module::find_uses() const {
  UseFinder finder(*this);
  traverse_all_reachable_opcodes(get<spirv_cross::SPIRFunction>(ir.default_entry_point), finder);
  return std::move(finder.uses);
}

// SPIRV-Cross keeps only the last.
std::vector<std::string> Module::names_of(std::uint32_t id) const {
  std::vector<std::string> names;
  for (std::size_t at = header_words; at < ir.spirv.size();
       at += ir.spirv[at] >> spv::WordCountShift) {
    if ((ir.spirv[at] & spv::OpCodeMask) == spv::OpName && ir.spirv[at + 1] == id)
      names.emplace_back(reinterpret_cast<const char*>(&ir.spirv[at + 2]));
  }
  return names;
}

bool Module::has_loop() const {
  using spirv_cross::SPIRBlock;
  bool found = false;
  ir.for_each_typed_id<SPIRBlock>([&](std::uint32_t /*id*/, const SPIRBlock& block) {
    found = found || block.merge == SPIRBlock::MergeLoop;
  });
  return found;
}

std::vector<std::uint32_t> Module::variables_in(spv::StorageClass storage) const {
  std::vector<std::uint32_t> found;
  for (const std::uint32_t id : ir.ids_for_type[spirv_cross::TypeVariable]) {
    if (get_storage_class(id) == storage) found.push_back(id);
  }
  return found;
}

std::uint32_t Module::length_of(const spirv_cross::SPIRType& array) const {
  return array.array_size_literal.back() ? array.array.back()
                                         : evaluate_constant_u32(array.array.back());
}

}  // namespace kerf::shader
