#include "sources/suite/parse/signatures.hpp"

#include <algorithm>
#include <exception>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/kernel_body.hpp"
#include "sources/suite/parse/limits.hpp"
#include "sources/suite/parse/source_types.hpp"
#include "worker/compile/device_macros.hpp"
#include "worker/compile/expression.hpp"
#include "worker/compile/preprocessor.hpp"

namespace kerf::suite {
namespace {

using compile::Definition;
using compile::has_at;
using compile::Span;
using compile::spelled;
using compile::Token;

// CUDA C++ with OpenCL's words for a work-item's position and for a typedef, and without `std::`.
compile::Tokens in_opencl_words(Span tokens) {
  compile::Tokens done;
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
      append(
          done, token,
          fmt::format("typedef {} {}", compile::replaced(type, "std::", ""), tokens[at + 1].text));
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
  const compile::Tokens named = compile::tokens_at({}, is_meant ? instance : "");
  std::size_t open = find(named, "<");
  const std::vector<Span> given = template_list(named, open);
  for (const Span piece : definition.template_parameters) {
    const std::size_t equals = find(piece, "=", 1);
    const std::size_t at = kernel.template_parameters.size();
    const auto& [name, is_type, default_value] = kernel.template_parameters.emplace_back(
        TemplateParameter{piece[equals - 1].text, has_at(piece, 0, "typename class"),
                          spelled(piece.subspan(std::min(equals + 1, piece.size())))});
    const std::string type = at < given.size() ? spelled(given[at]) : default_value;
    if (is_type) types.define(compile::tokens_at({}, fmt::format("typedef {} {}", type, name)));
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
  bool knows_packing = true;
  std::erase_if(tokens, [&](const Token& token) {
    if (token.kind != compile::TokenKind::pragma) return false;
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

}  // namespace kerf::suite
