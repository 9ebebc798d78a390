#include "sources/suite/parse/cuda_dialect.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace kerf::suite {
namespace {

using CudaTokens = std::span<const compile::Token>;

bool stands_at(CudaTokens tokens, std::size_t at, std::string_view spellings) {
  return at < tokens.size() && compile::is_among(tokens[at].text, spellings);
}

std::size_t next_of(CudaTokens tokens, std::size_t at, std::string_view spellings) {
  while (at < tokens.size() && !stands_at(tokens, at, spellings)) ++at;
  return at;
}

// Splits what is between the first `<` and its `>` at the commas.
std::vector<CudaTokens> in_angle_brackets(CudaTokens tokens) {
  std::vector<CudaTokens> pieces;
  std::size_t start = next_of(tokens, 0, "<") + 1;
  for (std::size_t at = start, depth = 1; at < tokens.size() && depth > 0; ++at) {
    if (compile::opens(tokens[at])) at = compile::closing(tokens, at);
    if (stands_at(tokens, at, "<")) ++depth;
    if (stands_at(tokens, at, "> >>")) depth -= std::min(depth, tokens[at].text.size());
    if (depth > 1 || (depth == 1 && !stands_at(tokens, at, ","))) continue;
    if (at > start) pieces.push_back(tokens.subspan(start, at - start));
    start = at + 1;
  }
  return pieces;
}

class Rewriter {
 public:
  explicit Rewriter(CudaTokens tokens) : tokens_(tokens) {
    for (std::size_t at = 0; at < tokens.size();) at = rewrite(at) + 1;
  }
  compile::Tokens done;

 private:
  std::string between(std::size_t before, std::size_t after) const {
    return compile::spelled(tokens_.subspan(before + 1, after - before - 1));
  }

  // Returns the last token that it has dealt with.
  std::size_t rewrite(std::size_t at) {
    const compile::Token& token = tokens_[at];
    const auto add = [&](const std::string& text) { compile::append(done, token, text); };
    if (!scopes_.empty() && scopes_.back().second == at) {
      scopes_.pop_back();
      return at;
    }
    const bool is_linkage = token.is("extern") && stands_at(tokens_, at + 1, R"("C" "C++")");
    if (is_linkage || (token.is("namespace") && !stands_at(tokens_, at - 1, "using"))) {
      const std::size_t open = is_linkage ? at + 2 : next_of(tokens_, at, "{ ;");
      if (!stands_at(tokens_, open, "{")) return is_linkage ? at + 1 : open;
      scopes_.emplace_back(is_linkage ? "" : between(at, open), compile::closing(tokens_, open));
      return open;
    }
    if (stands_at(tokens_, at, "threadIdx blockIdx") && stands_at(tokens_, at + 2, "x y z")) {
      add(fmt::format("get_{}_id({})", token.is("blockIdx") ? "group" : "local",
                      tokens_[at + 2].text[0] - 'x'));
      return at + 2;
    }
    if (stands_at(tokens_, at + 1, "(") &&
        stands_at(tokens_, at,
                  "__launch_bounds__ __cluster_dims__ __maxnreg__ __align__ alignas")) {
      const std::size_t close = compile::closing(tokens_, at + 1);
      if (stands_at(tokens_, at, "__align__ alignas"))
        add("__attribute__((aligned(" + between(at + 1, close) + ")))");
      return close;
    }
    if (token.is("using") && stands_at(tokens_, at + 2, "=")) {
      const std::size_t end = next_of(tokens_, at, ";");
      add("typedef " + compile::replaced(between(at + 2, end), "std::", "") + " " +
          tokens_[at + 1].text);
      return end - 1;
    }
    if (stands_at(tokens_, at, "std cuda")) {
      if (stands_at(tokens_, at + 1, "::")) return at + 1;
      if (stands_at(tokens_, at + 1, ":") && stands_at(tokens_, at + 2, ":")) return at + 2;
    }
    done.push_back(token);
    if (token.is("__global__")) {
      done.back().text = "__kernel";
      awaits_name_ = true;
    } else if (awaits_name_ && stands_at(tokens_, at + 1, "(") && !token.is("__attribute__") &&
               token.kind == compile::TokenKind::name) {
      awaits_name_ = false;
      std::string prefix;
      for (const auto& scope : scopes_) {
        if (!scope.first.empty()) prefix += scope.first + "::";
      }
      done.back().text.insert(0, prefix);
    }
    return at;
  }

  CudaTokens tokens_;
  std::vector<std::pair<std::string, std::size_t>> scopes_;  // with their closing braces
  bool awaits_name_ = false;
};

}  // namespace

compile::Tokens in_opencl_words(const compile::Tokens& tokens) { return Rewriter(tokens).done; }

std::vector<TemplateParameter> template_parameters(CudaTokens declaration) {
  std::vector<TemplateParameter> parameters;
  if (!stands_at(declaration, 0, "template")) return parameters;
  for (const CudaTokens piece : in_angle_brackets(declaration)) {
    const std::size_t equals = std::max<std::size_t>(next_of(piece, 0, "="), 1);
    parameters.push_back({piece[equals - 1].text, stands_at(piece, 0, "typename class"),
                          compile::spelled(piece.subspan(std::min(equals + 1, piece.size())))});
  }
  return parameters;
}

std::vector<std::string> template_arguments(const std::string& instance) {
  const compile::Tokens tokens = compile::tokens_at({}, instance);
  std::vector<std::string> arguments;
  for (const CudaTokens piece : in_angle_brackets(tokens))
    arguments.push_back(compile::spelled(piece));
  return arguments;
}

void SharedArrays::note(Tokens declaration) {
  const Tokens array = used_by(declaration);
  for (std::size_t at = 1; !array.empty() && at < declaration.size(); ++at) {
    if (!compile::opens(declaration[at])) continue;
    if (!declaration[at - 1].is("__attribute__")) {
      if (declaration[at - 1].kind == compile::TokenKind::name)
        by_name_.try_emplace(declaration[at - 1].text, array);
      return;
    }
    at = compile::closing(declaration, at);
  }
}

CudaTokens SharedArrays::used_by(Tokens code) const {
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (!code[at].is("extern")) continue;
    const Tokens declaration = code.subspan(at, next_of(code, at, ";") - at);
    if (next_of(declaration, 0, "__shared__") < declaration.size()) return declaration;
  }
  for (const compile::Token& token : code) {
    if (const auto found = by_name_.find(token.text); found != by_name_.end()) return found->second;
  }
  return {};
}

}  // namespace kerf::suite
