// What a shader takes, as a suite sees it: a parameter for each member of each block.
#include <algorithm>

#include "base/system/files.hpp"
#include "sources/suite/parse/signatures.hpp"
#include "worker/shaders/shader.hpp"

namespace kerf::suite {
namespace {

void set_member_type(Declared& declared, const ShaderMember& member) {
  if (member.fields.empty()) return;
  const ShaderField& first = member.fields.front();
  DataType vector{static_cast<DataType::Kind>(first.kind), first.bytes, member.fields.size()};
  DataType record{.lanes = member.fields.size(), .struct_bytes = member.bytes};
  bool is_vector = true;
  for (const ShaderField& each : member.fields) {
    is_vector = is_vector && each.kind == first.kind && each.bytes == first.bytes &&
                each.offset == record.fields.size() * first.bytes;
    record.fields.push_back({static_cast<DataType::Kind>(each.kind), each.bytes, each.offset});
  }
  const bool has_room =
      declared.kind == ArgumentKind::value || member.bytes == 4 * vector.lane_bytes;
  if (is_vector && has_room && member.type.find("vec3") != std::string::npos && vector.lanes == 3) {
    declared.type = {vector.kind, vector.lane_bytes, 4, true};
  } else if (is_vector && vector.bytes() == member.bytes) {
    declared.type = vector;
  } else {
    declared.struct_type = record;
  }
}

Declared declared_member(const ShaderMember& member, ArgumentKind kind, const Shader& shader) {
  Declared declared{member.name, member.type + " " + member.name, kind};
  set_member_type(declared, member);
  declared.is_read_only = member.is_read && !member.is_written && !member.has_atomics;
  if (member.is_written && !member.is_read) declared.use = Declared::Use::store;
  if (member.has_atomics) declared.use = Declared::Use::accumulate;
  declared.is_unused = kind == ArgumentKind::value && !member.is_read;
  declared.counts_a_loop = shader.has_loop;
  return declared;
}

void add_handles(const ShaderBinding& binding, const Shader& shader, std::vector<Declared>& all) {
  using Kind = ShaderBinding::Kind;
  const ShaderMember& first = binding.members.front();
  if (binding.dimensions > 0) {
    Declared& image = all.emplace_back(declared_member(first, ArgumentKind::image, shader));
    image.image_dimensions = binding.dimensions;
    image.has_format = !binding.format.empty();
    image.is_normalized = binding.is_normalized;
    image.is_read_only = image.is_read_only || binding.kind != Kind::storage_image;
  } else if (binding.kind != Kind::sampler) {
    for (const ShaderMember& each : binding.members) {
      Declared& member = all.emplace_back(declared_member(each, ArgumentKind::buffer, shader));
      member.count = each.count;
      member.follows_member = &each != &first;
      member.offset = each.offset;
    }
  }
  if (binding.kind == Kind::sampler || binding.kind == Kind::image_with_sampler) {
    const std::string name = first.name + (binding.kind == Kind::sampler ? "" : "_sampler");
    all.push_back({name, "sampler " + name, ArgumentKind::sampler});
  }
}

}  // namespace

Signatures read_shader_signature(const ProgramSource& source) {
  KernelSignature kernel{source.instance.empty() ? Path(source.name).stem().string()
                                                 : source.instance};
  const Shader shader = compile_shader(source, kernel.name);
  std::vector<ShaderMember> values;
  for (const ShaderBinding& binding : shader.bindings) {
    if (binding.kind == ShaderBinding::Kind::uniform_values) {
      values.insert(values.end(), binding.members.begin(), binding.members.end());
    } else {
      add_handles(binding, shader, kernel.parameters);
    }
  }
  values.insert(values.end(), shader.push_constants.begin(), shader.push_constants.end());
  for (const ShaderMember& each : values)
    kernel.parameters.push_back(declared_member(each, ArgumentKind::value, shader));
  kernel.dimensions = shader.dimensions;
  kernel.most_dimensions = shader.most_dimensions;
  if (std::ranges::any_of(shader.group, [](const GroupSide& side) { return side.size > 1; })) {
    for (const GroupSide& side : shader.group) kernel.group_size.push_back(side.size);
  }
  return {{kernel}};
}

}  // namespace kerf::suite
