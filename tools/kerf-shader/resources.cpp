// What a shader takes: its bindings and push constants, with their layouts and names.
#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "module.hpp"

namespace kerf::shader {
namespace {

using spirv_cross::Resource;
using spirv_cross::SPIRType;
using Kind = ShaderBinding::Kind;

constexpr std::size_t most_fields = 4096;

// In the order of SPIR-V's numbers.
constexpr std::string_view image_formats =
    " rgba32f rgba16f r32f rgba8 rgba8_snorm rg32f rg16f r11f_g11f_b10f r16f rgba16 rgb10_a2 rg16 "
    "rg8 r16 r8 rgba16_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i r32i "
    "rg32i rg16i rg8i r16i r8i rgba32ui rgba16ui rgba8ui r32ui rgb10_a2ui rg32ui rg16ui rg8ui "
    "r16ui r8ui r64ui r64i";

char kind_of(const SPIRType& type) {
  for (const auto each : {SPIRType::Half, SPIRType::Float, SPIRType::Double}) {
    if (type.basetype == each) return 'f';
  }
  for (const auto each : {SPIRType::SByte, SPIRType::Short, SPIRType::Int, SPIRType::Int64}) {
    if (type.basetype == each) return 'i';
  }
  return 'u';
}

[[noreturn]] void refuse(const std::string& name, const char* what) {
  throw Error(
      "'{}' is {}, which kerf cannot make; time the program that uses this shader with --command",
      name, what);
}

class ResourceReader {
 public:
  ResourceReader(const Module& module, const Uses& uses) : module_(module), uses_(uses) {}

  ShaderBinding block(const Resource& resource, Kind kind) const {
    ShaderBinding made = binding(resource, kind);
    const SPIRType& type = module_.get_type(resource.base_type_id);
    const bool is_one_array =
        type.member_types.size() == 1 && !module_.get_type(type.member_types[0]).array.empty();
    if (kind == Kind::uniform_values && is_one_array) made.kind = Kind::uniform_array;
    made.members = members(resource, made.kind == Kind::uniform_values);
    made.asks_length = uses_.asked_for_length.contains(resource.id);
    for (const ShaderMember& each : made.members)
      made.least_bytes = std::max(made.least_bytes, each.offset + each.count * each.bytes);
    return made;
  }

  ShaderBinding opaque(const Resource& resource, Kind kind) const {
    ShaderBinding made = binding(resource, kind);
    ShaderMember& pixels = made.members.emplace_back(ShaderMember{resource.name, "sampler"});
    if (kind == Kind::sampler) return made;
    const SPIRType::ImageType& image = module_.get_type(resource.base_type_id).image;
    if (image.dim > spv::Dim3D || image.arrayed || image.ms)
      refuse(resource.name, "no plain image of 1 to 3 dimensions");
    made.dimensions = image.dim + 1;
    made.format = split(image_formats, ' ').at(image.format);
    pixels.type = fmt::format("image{}D", made.dimensions);
    ShaderField channel{kind_of(module_.get_type(image.type))};
    std::size_t channels = 4;
    if (!made.format.empty()) {
      channels = made.format.find_first_of("0123456789");
      channel.bytes = std::stoi(made.format.substr(channels)) / 8;
      made.is_normalized = channel.kind == 'f' && !made.format.ends_with('f');
      if (made.is_normalized) channel.kind = made.format.ends_with("snorm") ? 'i' : 'u';
      if (channels == 3 || made.format.starts_with("r11"))
        refuse(resource.name, "an image of a packed format");
    }
    for (; pixels.fields.size() < channels; channel.offset += channel.bytes)
      pixels.fields.push_back(channel);
    pixels.bytes = channel.offset;
    note_uses(pixels, {resource.id});
    return made;
  }

  std::vector<ShaderMember> members(const Resource& resource, bool are_values) const {
    const SPIRType& outer = module_.get_type(resource.base_type_id);
    const SPIRType* block = &outer;
    // Some compilers wrap the struct that the source has in one of their own.
    if (are_values && block->member_types.size() == 1 &&
        module_.type_struct_member_offset(*block, 0) == 0) {
      const SPIRType& inner = module_.get_type(block->member_types[0]);
      if (inner.basetype == SPIRType::Struct && inner.array.empty() && !inner.pointer)
        block = &inner;
    }
    std::vector<ShaderMember> all;
    for (std::uint32_t at = 0; at < block->member_types.size(); ++at) {
      ShaderMember& member = all.emplace_back(read_member(*block, at, are_values));
      note_uses(member, {resource.id, block == &outer ? at : 0});
    }
    if (all.size() == 1 && (all[0].name.empty() || all[0].name[0] == '_'))
      all[0].name = module_.get_name(resource.id);
    return all;
  }

 private:
  ShaderBinding binding(const Resource& resource, Kind kind) const {
    if (!module_.get_type(resource.type_id).array.empty())
      refuse(resource.name, "an array of descriptors");
    return {kind, module_.get_decoration(resource.id, spv::DecorationDescriptorSet),
            module_.get_decoration(resource.id, spv::DecorationBinding)};
  }

  void note_uses(ShaderMember& member, const Uses::Place& place) const {
    const auto has = [&](const std::set<Uses::Place>& places) {
      return places.contains(place) || places.contains({place.variable});
    };
    member.is_read = has(uses_.read);
    member.is_written = has(uses_.written);
    member.has_atomics = has(uses_.changed_atomically);
  }

  ShaderMember read_member(const SPIRType& block, std::uint32_t index, bool is_value) const {
    std::uint32_t id = block.member_types[index];
    const SPIRType& type = module_.get_type(id);
    ShaderMember member{module_.get_member_name(block.self, index), spelled(type),
                        module_.type_struct_member_offset(block, index)};
    if (!type.array.empty() && !is_value) {
      member.count = module_.length_of(type);
      member.bytes = module_.get_decoration(id, spv::DecorationArrayStride);
      id = type.parent_type;
    } else {
      member.bytes =
          static_cast<std::uint32_t>(module_.get_declared_struct_member_size(block, index));
    }
    add_fields(member, id, 0, block, index);
    if (member.fields.size() > most_fields) member.fields.clear();
    return member;
  }

  // The layout of a matrix is that of the struct's member in which it lies.
  void add_fields(ShaderMember& member, std::uint32_t id, std::uint32_t offset,
                  const SPIRType& owner, std::uint32_t index) const {
    const SPIRType& type = module_.get_type(id);
    if (type.pointer) refuse(member.name, "a reference to a buffer");
    if (!type.array.empty()) {
      const std::uint32_t stride = module_.get_decoration(id, spv::DecorationArrayStride);
      const std::uint32_t length = module_.length_of(type);
      for (std::uint32_t at = 0; at < length && member.fields.size() <= most_fields; ++at)
        add_fields(member, type.parent_type, offset + at * stride, owner, index);
    } else if (type.basetype == SPIRType::Struct) {
      for (std::uint32_t at = 0; at < type.member_types.size(); ++at) {
        add_fields(member, type.member_types[at],
                   offset + module_.type_struct_member_offset(type, at), type, at);
      }
    } else {
      std::uint32_t vectors = type.columns;
      std::uint32_t lanes = type.vecsize;
      if (vectors > 1 && module_.has_member_decoration(owner.self, index, spv::DecorationRowMajor))
        std::swap(vectors, lanes);
      const std::uint32_t stride =
          vectors > 1 ? module_.type_struct_member_matrix_stride(owner, index) : 0;
      const std::uint32_t bytes = type.width / 8;
      for (std::uint32_t at = 0; at < vectors * lanes; ++at) {
        member.fields.push_back(
            {kind_of(type), bytes, offset + at / lanes * stride + at % lanes * bytes});
      }
    }
  }

  std::string spelled(const SPIRType& type) const {
    const std::string array = type.array.empty() ? "" : "[]";
    if (type.basetype == SPIRType::Struct) return module_.get_name(type.self) + array;
    const char kind = kind_of(type);
    const bool is_usual = type.width == 32;
    const std::string bits = is_usual ? "" : std::to_string(type.width);
    if (type.vecsize == 1) {
      const char* word = kind == 'f' ? "float" : kind == 'i' ? "int" : "uint";
      return word + bits + (is_usual ? "" : "_t") + array;
    }
    const std::string prefix = kind == 'f' && is_usual ? "" : kind + bits;
    return prefix + (type.columns > 1 ? fmt::format("mat{}x", type.columns) : "vec") +
           std::to_string(type.vecsize) + array;
  }

  const Module& module_;
  const Uses& uses_;
};

// Several blocks may be views of one binding. The first names its members, and has the uses of all.
void merge_view(ShaderBinding& first, const ShaderBinding& other) {
  first.asks_length = first.asks_length || other.asks_length;
  // A shader sees only that much of a uniform block.
  if (first.kind != Kind::storage_buffer &&
      std::ranges::any_of(other.members, &ShaderMember::is_read))
    first.least_bytes = std::max(first.least_bytes, other.least_bytes);
  for (ShaderMember& own : first.members) {
    for (const ShaderMember& each : other.members) {
      own.is_read = own.is_read || each.is_read;
      own.is_written = own.is_written || each.is_written;
      own.has_atomics = own.has_atomics || each.has_atomics;
    }
  }
}

struct NamedBlock {
  std::string name;  // the variable's, or the block's, or one made of its binding
  std::vector<ShaderMember>* members;
};

// Members that have no name, or share one, are told apart by their blocks.
void make_names_unique(const std::vector<NamedBlock>& blocks) {
  std::map<std::string, int> counts;
  for (const NamedBlock& block : blocks) {
    for (const ShaderMember& member : *block.members) ++counts[member.name];
  }
  for (const auto& [name, members] : blocks) {
    for (std::size_t at = 0; at < members->size(); ++at) {
      std::string& own = (*members)[at].name;
      if (is_name(own) && counts[own] == 1) continue;
      own = members->size() == 1
                ? name
                : fmt::format("{}_{}", name, is_name(own) ? own : std::to_string(at));
    }
  }
}

}  // namespace

void read_resources(const Module& module, const Uses& uses, Shader& shader) {
  const ResourceReader reader(module, uses);
  const spirv_cross::ShaderResources all = module.get_shader_resources();
  for (const Resource& each : all.acceleration_structures)
    refuse(each.name, "an acceleration structure");
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<std::string, ShaderBinding>> found;
  for (const auto& [resources, kind] : {std::pair{&all.storage_buffers, Kind::storage_buffer},
                                        {&all.uniform_buffers, Kind::uniform_values},
                                        {&all.storage_images, Kind::storage_image},
                                        {&all.sampled_images, Kind::image_with_sampler},
                                        {&all.separate_images, Kind::sampled_image},
                                        {&all.separate_samplers, Kind::sampler}}) {
    for (const Resource& each : *resources) {
      const ShaderBinding binding =
          kind <= Kind::uniform_values ? reader.block(each, kind) : reader.opaque(each, kind);
      std::string name = module.get_name(each.id);
      if (!is_name(name)) name = module.get_name(each.base_type_id);
      if (!is_name(name)) {
        name =
            fmt::format("{}binding{}", binding.set == 0 ? "" : fmt::format("set{}_", binding.set),
                        binding.number);
      }
      const auto [entry, fresh] = found.try_emplace({binding.set, binding.number}, name, binding);
      if (!fresh) merge_view(entry->second.second, binding);
    }
  }
  for (const Resource& each : all.push_constant_buffers)
    shader.push_constants = reader.members(each, true);
  std::vector<NamedBlock> blocks{{"push", &shader.push_constants}};
  for (auto& [place, named] : found) blocks.push_back({named.first, &named.second.members});
  make_names_unique(blocks);
  for (auto& [place, named] : found) shader.bindings.push_back(std::move(named.second));
}

}  // namespace kerf::shader
