#include "sources/suite/parse/signatures.hpp"

#include <algorithm>
#include <exception>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/cuda_dialect.hpp"
#include "sources/suite/parse/expression.hpp"
#include "sources/suite/parse/indexing.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/source_types.hpp"
#include "worker/compile/device_macros.hpp"
#include "worker/compile/preprocessor.hpp"

namespace kerf::suite {
namespace {

using compile::closing;
using compile::is_among;
using compile::Token;
using compile::TokenKind;
using Span = std::span<const Token>;

bool has_at(Span tokens, std::size_t at, std::string_view spellings) {
  return at < tokens.size() && is_among(tokens[at].text, spellings);
}

// `callee` is the function whose arguments hold the token.
Declared::Use use_at(Span body, std::size_t at, const std::string& callee) {
  if (callee.starts_with("atom") && has_at(body, at - 1, "( & )")) return Declared::Use::tally;
  if (!has_at(body, at + 1, "[")) {
    const bool stores = callee.starts_with("vstore") || callee.starts_with("write_image");
    return stores || callee.starts_with("get_image") ? Declared::Use::store : Declared::Use::read;
  }
  std::size_t next = closing(body, at + 1) + 1;
  while (has_at(body, next, ".")) next += 2;
  if (has_at(body, next, "=")) return Declared::Use::store;
  return has_at(body, next, "+= ++") ? Declared::Use::tally : Declared::Use::read;
}

void note_use(Declared& parameter, Declared::Use use, const std::string& callee, bool first) {
  if (first || (parameter.use != Declared::Use::read && use != Declared::Use::store)) {
    parameter.use = use;
  }
  if (parameter.kind != ArgumentKind::image) return;
  if (callee.ends_with("_imagei")) parameter.type->kind = DataType::Kind::integer;
  if (callee.ends_with("_imageui")) parameter.type->kind = DataType::Kind::natural;
  if (callee.ends_with("_imageh")) parameter.type->lane_bytes = 2;
}

void read_body(Span body, KernelSignature& kernel) {
  std::vector<bool> seen(kernel.parameters.size());
  std::vector<std::string> callees{""};
  for (std::size_t at = 1; at < body.size(); ++at) {
    const Token& token = body[at];
    if (compile::opens(token)) callees.push_back(token.is("(") ? body[at - 1].text : "");
    if (has_at(body, at, ") ] }") && callees.size() > 1) callees.pop_back();
    if (is_among(callees.back(), "get_global_id get_group_id get_local_id") &&
        has_at(body, at, "1 2 1u 2u")) {
      kernel.dimensions = std::max<std::size_t>(kernel.dimensions, token.text[0] - '0' + 1);
    }
    if (token.kind != TokenKind::name || has_at(body, at - 1, ". ->")) continue;
    for (std::size_t position = 0; position < seen.size(); ++position) {
      Declared& parameter = kernel.parameters[position];
      if (token.text != parameter.name) continue;
      note_use(parameter, use_at(body, at, callees.back()), callees.back(), !seen[position]);
      seen[position] = true;
      if (has_at(body, at - 3, ";") && has_at(body, at + 1, ";") &&
          (has_at(body, at + 2, "++") || has_at(body, at + 3, "++")) && callees.back() == "for") {
        parameter.counts_a_loop = true;
      }
    }
  }
}

std::vector<std::size_t> required_group(Span head) {
  std::vector<std::size_t> sizes;
  for (std::size_t at = 0; at + 2 < head.size() && sizes.empty(); ++at) {
    if (!head[at].is("reqd_work_group_size") || !head[at + 1].is("(")) continue;
    const Span inside = head.subspan(at + 2, closing(head, at + 1) - at - 2);
    for (const Span piece : compile::split_at_commas(inside)) {
      const auto size = constant_in(compile::spelled(piece));
      if (!size || !(*size >= 1 && *size <= most_array_bytes)) return {};
      sizes.push_back(static_cast<std::size_t>(*size));
    }
    break;
  }
  return sizes;
}

SourceTypes with_template_types(SourceTypes types, const KernelSignature& kernel,
                                const std::string& instance) {
  const bool is_meant = trimmed(instance.substr(0, instance.find('<'))) == kernel.name;
  const std::vector<std::string> given = template_arguments(is_meant ? instance : "");
  for (std::size_t at = 0; at < kernel.template_parameters.size(); ++at) {
    const auto& [name, is_type, default_value] = kernel.template_parameters[at];
    if (is_type)
      types.alias(name, compile::tokens_at({}, at < given.size() ? given[at] : default_value));
  }
  return types;
}

// `head` runs from the end of the declaration before up to the body's brace.
std::optional<KernelSignature> read_kernel(Span head, Span body, const SourceTypes& of_file,
                                           const SharedArrays& arrays,
                                           const ProgramSource& source) {
  const bool is_cuda = source.language == Language::cuda;
  bool is_kernel = false;
  for (std::size_t at = 0; at < head.size(); ++at) {
    is_kernel = is_kernel || has_at(head, at, is_cuda ? "__kernel" : "kernel __kernel");
    if (head[at].is("__attribute__")) at = closing(head, at + 1);
    if (!is_kernel || !has_at(head, at, "(")) continue;
    KernelSignature kernel{.name = head[at - 1].text,
                           .group_size = required_group(head),
                           .template_parameters = template_parameters(head)};
    const SourceTypes types = with_template_types(of_file, kernel, source.instance);
    const Span list = head.subspan(at + 1, closing(head, at) - at - 1);
    for (const Span piece : compile::split_at_commas(list)) {
      if (compile::spelled(piece) == "void") continue;
      kernel.parameters.push_back(types.parameter(piece));
      if (kernel.parameters.size() > most_arguments) {
        throw Error("the parameters of {} are above the limit of {}", kernel.name, most_arguments);
      }
    }
    if (const Span shared = arrays.used_by(body); is_cuda && !shared.empty()) {
      kernel.parameters.push_back(types.parameter(shared));
      // A template's helper declares it with any type, and casts it.
      if (shared.data() < body.data() && !kernel.template_parameters.empty())
        kernel.parameters.back().type = opencl_type("uchar");
    }
    read_body(body, kernel);
    read_indexing(body, kernel);
    read_overshoots(body, kernel);
    return kernel;
  }
  return std::nullopt;
}

compile::Tokens preprocessed(ProgramSource source, const std::string& device) {
  // The preprocessor's own macros are those of the CUDA back end.
  if (source.language == Language::opencl)
    source.options = "-UKERF_CUDA -D__IMAGE_SUPPORT__ " + device + source.options;
  try {
    return compile::preprocess(source);
  } catch (const CaseError& error) {
    throw Error("{}", error.what());
  }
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

Signatures read_signatures(const ProgramSource& source) {
  if (source.language == Language::cuda) return read_signatures(source, "");
  std::vector<std::string> devices = compile::DeviceMacros(source).likely_devices();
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
  compile::Tokens tokens = preprocessed(source, device);
  SourceTypes types(source.language, std::ranges::none_of(tokens, [](const Token& token) {
                      return token.kind == TokenKind::pragma && token.text.starts_with("pack");
                    }));
  std::erase_if(tokens, [](const Token& token) { return token.kind == TokenKind::pragma; });
  if (source.language == Language::cuda) tokens = in_opencl_words(tokens);
  const Span all(tokens);
  Signatures found;
  SharedArrays arrays;
  std::size_t in_functions = 1;
  for (std::size_t start = 0, at = 0; at < all.size(); ++at) {
    const Span head = all.subspan(start, at - start);
    if (all[at].is(";")) {
      types.define(head);
      arrays.note(head);
      start = at + 1;
    } else if (compile::opens(all[at])) {
      const std::size_t end = closing(all, at);
      if (all[at].is("{") && has_at(all, at - 1, ") noexcept") && !has_at(head, 0, "typedef")) {
        const Span body = all.subspan(at, end - at);
        auto kernel = read_kernel(head, body, types, arrays, source);
        if (!kernel) arrays.note(all.subspan(start, end - start));
        std::size_t& most = kernel ? kernel->most_dimensions : in_functions;
        most = std::max(most, dimensions_asked(body));
        // CUDA's other functions may be the host's.
        if (kernel || source.language != Language::cuda)
          found.prints = found.prints || std::ranges::count(body, "printf", &Token::text) > 0;
        if (kernel) found.kernels.push_back(std::move(*kernel));
        start = end + 1;
      }
      at = end;
    }
  }
  for (KernelSignature& kernel : found.kernels)
    kernel.most_dimensions = std::max(kernel.most_dimensions, in_functions);
  return found;
}

}  // namespace kerf::suite
