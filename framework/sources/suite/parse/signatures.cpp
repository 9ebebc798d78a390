#include "sources/suite/parse/signatures.hpp"

#include <algorithm>
#include <exception>
#include <map>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/padding.hpp"
#include "worker/compile/declarations.hpp"
#include "worker/compile/device_macros.hpp"
#include "worker/compile/expression.hpp"
#include "worker/compile/preprocessor.hpp"

namespace kerf::suite {
namespace {

using namespace compile;

std::optional<std::size_t> count_in(Span tokens, std::size_t open) {
  const auto count = positive_constant(inside(tokens, open));
  return count <= most_lanes ? count : std::nullopt;
}

struct Attributes {
  bool is_packed = false;
  std::optional<std::size_t> alignment = 1;  // none if it cannot be read
};

// Adds those outside any braces.
Attributes attributes_in(Span tokens, Attributes found = {}) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].is("{")) at = closing(tokens, at);
    const bool is_listed = has_at(tokens, at - 1, "( ,");
    found.is_packed = found.is_packed || (is_listed && has_at(tokens, at, "packed __packed__"));
    if (!has_at(tokens, at, is_listed ? "aligned __aligned__" : "__align__ alignas")) continue;
    const auto more = has_at(tokens, at + 1, "(") ? count_in(tokens, at + 1) : std::nullopt;
    found.alignment = more && found.alignment ? std::max(more, found.alignment) : std::nullopt;
  }
  return found;
}

// What stands before the first name of a declaration holds for all its names.
Attributes attributes_of(const Declarator& own, const Declarator& first) {
  return attributes_in(own.tokens,
                       attributes_in(first.tokens.first(find(first.tokens, first.name))));
}

// The elements of a field such as `x[2][3]`; none if it is no plain field.
std::optional<std::size_t> elements_in(Span declarator) {
  std::size_t elements = 1;
  for (std::size_t at = 0; at < declarator.size(); ++at) {
    if (is_attribute(declarator, at)) {
      at = closing(declarator, at + 1);
    } else if (declarator[at].is("[")) {
      elements *= count_in(declarator, at).value_or(0);
      if (elements == 0 || elements > most_lanes) return std::nullopt;
      at = closing(declarator, at);
    } else if (declarator[at].kind != TokenKind::name || declarator[at].is("static")) {
      return std::nullopt;
    }
  }
  return elements;
}

void add_field(DataType& whole, const DataType& field, std::size_t offset) {
  for (std::size_t lane = 0; lane < field.lanes - (field.has_gap ? 1 : 0); ++lane) {
    const DataType own = field.lane(lane);
    whole.fields.push_back({own.kind, own.lane_bytes, offset + field.offset_of(lane)});
  }
}

// The types that a kernel source defines, and the parameters that it declares with them.
class SourceTypes {
 public:
  // Under `#pragma pack` no struct's layout is known.
  SourceTypes(Language language, bool knows_packing)
      : language_(language), knows_packing_(knows_packing) {}

  // Takes in a declaration at file scope, without its semicolon.
  void define(Span declaration) {
    const bool is_typedef = has_at(declaration, 0, "typedef");
    const std::size_t keyword = is_typedef ? 1 : 0;
    const Span head = declaration.first(find(declaration, "{"));
    const std::string body = fmt::format("#{}", ++declarations_);
    // With a base, its size is not known.
    if (head.size() < declaration.size() && has_at(head, keyword, "struct enum") &&
        !has(head, ":")) {
      const std::string tag = declarators_in(head).front().name;
      if (head[keyword].is("enum")) {
        if (language_ == Language::cuda && tag != "enum") typedefs_[tag] = {"int"};
      } else if (const auto layout = lay_out(declaration, head.size())) {
        structs_[tag] = structs_[body] = *layout;
      }
    }
    if (!is_typedef) return;
    const std::vector<Declarator> all = declarators_in(declaration, typedefs_, body);
    for (const Declarator& each : all) {
      TypeWords& words = typedefs_[each.name] = each.whole_type();
      const std::size_t alignment = attributes_of(each, all.front()).alignment.value_or(0);
      // No layout is known then, and such a vector must not pass for one of its lanes.
      if (alignment == 0 ||
          has(each.tokens, "ext_vector_type __ext_vector_type__ vector_size __vector_size__"))
        words.emplace_back("[");
      // With an alignment of its own, it is a new type to a struct that holds it.
      if (const auto known = sized(words); known && alignment > 1) {
        words = {body + each.name};
        structs_[words.front()] = {
            known->type, has(declaration, "{") ? std::max(alignment, known->alignment) : alignment};
      }
    }
  }

  Declared parameter(Span declaration) const {
    if (declaration.empty()) return {};
    const Declarator declarator = declarators_in(declaration, typedefs_).front();
    Declared declared{.name = declarator.name, .spelled = spelled(declaration)};
    TypeWords type;
    bool is_local = false;
    for (std::string word : declarator.type) {
      if (word.starts_with("__")) word.erase(0, 2);
      is_local = is_local || is_among(word, "local shared__");
      if (is_among(word, "constant read_only") ||
          (word == "const" && declared.kind != ArgumentKind::buffer)) {
        declared.is_read_only = true;
      }
      if (word == "*") declared.kind = ArgumentKind::buffer;
      if (word.starts_with("atomic_")) word.erase(0, 7);
      if (!is_among(word,
                    "* global local private constant const volatile restrict restrict__ "
                    "read_only write_only read_write extern shared__ grid_constant__")) {
        type.push_back(word);
      }
    }
    if (const auto found = sized(type))
      (found->type.is_struct() ? declared.struct_type : declared.type) = found->type;
    const std::string name = join(type, " ");
    declared.is_handle =
        language_ == Language::cuda && has_word(type,
                                                "CUtensorMap CUtensorMap_st cudaTextureObject_t "
                                                "cudaSurfaceObject_t CUtexObject CUsurfObject");
    if (declarator.is_array) declared.kind = ArgumentKind::buffer;
    if (is_local) declared.kind = ArgumentKind::local;
    if (name == "sampler_t") declared.kind = ArgumentKind::sampler;
    if (is_among(name, "image1d_t image2d_t image3d_t")) {
      declared.kind = ArgumentKind::image;
      declared.image_dimensions = name[5] - '0';
      declared.type = DataType{.lanes = 4};
    }
    return declared;
  }

 private:
  struct Sized {
    DataType type;
    std::size_t alignment = 1;
  };

  std::optional<Sized> sized(const TypeWords& words) const {
    if (words.empty() || has_word(words, "union")) return std::nullopt;
    if (structs_.contains(words.back())) return structs_.at(words.back());
    const std::string name = join(words, " ");
    auto type = opencl_type(name.starts_with("enum ") ? "int" : name);
    if (language_ == Language::cuda && !type) {
      type = opencl_type(name == "bool" ? "uchar" : name == "size_t" ? "ulong" : "");
    }
    if (!type) return std::nullopt;
    if (language_ == Language::opencl) return Sized{*type, type->bytes()};
    // CUDA's vector of three is just three numbers.
    if (type->has_gap) return Sized{{type->kind, type->lane_bytes, 3}, type->lane_bytes};
    return Sized{*type, std::min<std::size_t>(type->bytes(), 16)};
  }

  // OpenCL C and CUDA C++ fix each type's alignment, whatever the device.
  std::optional<Sized> lay_out(Span whole, std::size_t open) const {
    Span body = inside(whole, open);
    // Later attributes are a typedef's, which change no size. To NVRTC, all after the brace are.
    std::size_t own_end = closing(whole, open) + 1;
    while (language_ == Language::opencl && is_attribute(whole, own_end))
      own_end = closing(whole, own_end + 1) + 1;
    const Attributes outer = attributes_in(whole.first(std::min(own_end, whole.size())));
    if (!outer.alignment || !knows_packing_) return std::nullopt;
    Sized made{{}, *outer.alignment};
    std::size_t end = 0;
    while (!body.empty()) {
      const Span declaration = body.first(find(body, ";"));
      body = body.subspan(std::min(declaration.size() + 1, body.size()));
      std::vector<Declarator> all = declarators_in(declaration, typedefs_);
      for (Declarator& declarator : all) {
        std::erase_if(declarator.type,
                      [](const std::string& word) { return is_among(word, "const volatile"); });
        const auto field = sized(declarator.type);
        const auto elements = elements_in(declarator.tokens);
        const Attributes own = attributes_of(declarator, all.front());
        if (!field || !elements || !own.alignment) return std::nullopt;
        if (made.type.fields.size() + *elements * field->type.lanes > most_lanes)
          return std::nullopt;
        const std::size_t alignment =
            std::max(outer.is_packed || own.is_packed ? 1 : field->alignment, *own.alignment);
        made.alignment = std::max(made.alignment, alignment);
        end = rounded_up(end, alignment);
        for (std::size_t each = 0; each < *elements; ++each, end += field->type.bytes())
          add_field(made.type, field->type, end);
      }
    }
    if (end == 0) return std::nullopt;
    made.type.lanes = made.type.fields.size();
    made.type.struct_bytes = rounded_up(end, made.alignment);
    return made;
  }

  Language language_;
  bool knows_packing_;
  std::size_t declarations_ = 0;
  Typedefs typedefs_;
  std::map<std::string, Sized> structs_;  // by their tags
};

// CUDA C++ with OpenCL's words for a work-item's position and for a typedef, and without `std::`.
Tokens in_opencl_words(Span tokens) {
  Tokens done;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (has_at(tokens, at, "threadIdx blockIdx") && has_at(tokens, at + 2, "x y z")) {
      at += 2;
      append(done, token,
             fmt::format("get_{}_id({})", token.is("blockIdx") ? "group" : "local",
                         tokens[at].text[0] - 'x'));
    } else if (token.is("using") && has_at(tokens, at + 2, "=")) {
      const std::size_t end = find(tokens, ";", at + 3);
      const std::string type = spelled(tokens.first(end).subspan(at + 3));
      append(done, token,
             fmt::format("typedef {} {}", replaced(type, "std::", ""), tokens[at + 1].text));
      at = end - 1;
    } else if (has_at(tokens, at, "std cuda") && has_at(tokens, at + 1, ":") &&
               has_at(tokens, at + 2, ":")) {
      at += 2;
    } else {
      done.push_back(token);
    }
  }
  return done;
}

// A file's `extern __shared__` arrays, by the names through which code can reach them: an array at
// file scope, or a function or a class that has or uses one.
using SharedArrays = std::map<std::string, Span>;

// The declaration of the array that this code has or reaches; empty if there is none.
Span shared_array_of(Span code, const SharedArrays& arrays) {
  for (std::size_t at = 0; (at = find(code, "extern", at)) < code.size(); ++at) {
    const Span declaration = code.first(find(code, ";", at)).subspan(at);
    if (has(declaration, "__shared__")) return declaration;
  }
  for (const Token& token : code) {
    if (const auto found = arrays.find(token.text); found != arrays.end()) return found->second;
  }
  return {};
}

// Also makes the type parameters stand for the arguments of `instance`, or for their defaults.
void read_template(const Definition& definition, const std::string& instance,
                   KernelSignature& kernel, SourceTypes& types) {
  const bool is_meant = trimmed(instance.substr(0, instance.find('<'))) == kernel.name;
  const Tokens named = tokens_at({}, is_meant ? instance : "");
  std::size_t open = find(named, "<");
  const std::vector<Span> given = template_list(named, open);
  for (const Span piece : definition.template_parameters) {
    const std::size_t equals = find(piece, "=", 1);
    const std::size_t at = kernel.template_parameters.size();
    const auto& [name, is_type, default_value] = kernel.template_parameters.emplace_back(
        TemplateParameter{piece[equals - 1].text, has_at(piece, 0, "typename class"),
                          spelled(piece.subspan(std::min(equals + 1, piece.size())))});
    const std::string type = at < given.size() ? spelled(given[at]) : default_value;
    if (is_type) types.define(tokens_at({}, fmt::format("typedef {} {}", type, name)));
  }
}

KernelSignature read_kernel(const Definition& definition, SourceTypes types,
                            const SharedArrays& arrays, const std::string& instance) {
  KernelSignature kernel{.name = definition.scope + definition.names.front()};
  for (const Span size : required_group(definition))
    kernel.group_size.push_back(positive_constant(size).value_or(0));
  if (std::ranges::count(kernel.group_size, 0) > 0) kernel.group_size.clear();
  read_template(definition, instance, kernel, types);
  for (const Span piece : split_at_commas(definition.parameters)) {
    if (spelled(piece) != "void") kernel.parameters.push_back(types.parameter(piece));
    if (kernel.parameters.size() > most_arguments)
      throw Error("the parameters of {} are above the limit of {}", kernel.name, most_arguments);
  }
  if (const Span shared = shared_array_of(definition.body, arrays); !shared.empty()) {
    kernel.parameters.push_back(types.parameter(shared));
    // A template's helper declares it with any type, and casts it.
    if (shared.data() < definition.body.data() && !kernel.template_parameters.empty())
      kernel.parameters.back().type = opencl_type("uchar");
  }
  read_body(definition.body, kernel);
  return kernel;
}

Signatures read_kernels(ProgramSource source, const std::string& device) {
  // The preprocessor's own macros are those of the CUDA back end.
  if (source.language == Language::opencl)
    source.options = "-UKERF_CUDA -D__IMAGE_SUPPORT__ " + device + source.options;
  Tokens tokens = preprocess(source);
  bool knows_packing = true;
  std::erase_if(tokens, [&](const Token& token) {
    if (token.kind != TokenKind::pragma) return false;
    knows_packing = knows_packing && !token.text.starts_with("pack");
    return true;
  });
  const bool is_cuda = source.language == Language::cuda;
  if (is_cuda) tokens = in_opencl_words(tokens);
  SourceTypes types(source.language, knows_packing);
  SharedArrays arrays;
  Signatures found;
  std::size_t in_functions = 1;
  for (const Definition& each : definitions_in(tokens, source.language)) {
    // CUDA's other functions may be the host's.
    if (each.is_kernel || !is_cuda) found.prints = found.prints || has(each.body, "printf");
    if (each.is_kernel && !each.body.empty()) {
      found.kernels.push_back(read_kernel(each, types, arrays, source.instance));
      continue;
    }
    if (each.body.empty()) types.define(each.head());
    in_functions = std::max(in_functions, dimensions_asked(each.body));
    if (const Span array = shared_array_of(each.tokens, arrays);
        !array.empty() && !each.names.empty())
      arrays.try_emplace(each.names.front(), array);
  }
  for (KernelSignature& kernel : found.kernels)
    kernel.most_dimensions = std::max(kernel.most_dimensions, in_functions);
  return found;
}

void add_reading(KernelSignature& kernel, const KernelSignature& other) {
  if (kernel.group_size != other.group_size) kernel.group_size.clear();
  if (kernel.parameters.size() != other.parameters.size()) return;
  for (std::size_t at = 0; at < kernel.parameters.size(); ++at) {
    Declared& own = kernel.parameters[at];
    const Declared& theirs = other.parameters[at];
    if (own.struct_type != theirs.struct_type) own.depends_on_device = true;
    if (own.kind != theirs.kind || own.kind == ArgumentKind::image || own.type == theirs.type)
      continue;
    own.depends_on_device = true;
    if (!own.type || (theirs.type && theirs.type->bytes() > own.type->bytes()))
      own.type = theirs.type;
  }
}

void add_reading(Signatures& all, Signatures other) {
  const bool is_usual = all.kernels.empty();
  if (is_usual) all.prints = other.prints;
  for (KernelSignature& kernel : other.kernels) {
    const auto known = std::ranges::find(all.kernels, kernel.name, &KernelSignature::name);
    kernel.is_rare = !is_usual;
    if (known == all.kernels.end()) {
      all.kernels.push_back(std::move(kernel));
    } else {
      add_reading(*known, kernel);
    }
  }
}

}  // namespace

void refuse_handle(const Declared& declared) {
  if (declared.is_handle)
    throw Error("kerf cannot make the parameter `{}`; {}", declared.spelled, host_code_advice);
}

Signatures read_signatures(const ProgramSource& source) {
  if (source.language != Language::opencl) return read_signatures(source, "");
  std::vector<std::string> devices = DeviceMacros(source).likely_devices();
  devices.insert(devices.begin(), "");
  Signatures all;
  std::exception_ptr mistake;
  for (const std::string& device : devices) {
    try {
      add_reading(all, read_signatures(source, device));
    } catch (const Error&) {
      if (device.empty()) mistake = std::current_exception();
    }
  }
  if (mistake && all.kernels.empty()) std::rethrow_exception(mistake);
  return all;
}

Signatures read_signatures(const ProgramSource& source, const std::string& device) {
  try {
    return is_shader(source.language) ? read_shader_signature(source)
                                      : read_kernels(source, device);
  } catch (const CaseError& error) {
    throw Error("{}", error.what());
  }
}

}  // namespace kerf::suite
