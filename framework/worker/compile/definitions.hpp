// A preprocessed source as a row of declarations, of which some can be left out.
#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "worker/compile/tokens.hpp"

namespace kerf::compile {

// A function, or any other declaration at file scope.
struct Definition {
  std::span<const Token> tokens;
  std::vector<std::string> names;  // that it declares
  bool is_kernel = false;
};

// They point into `tokens`.
std::vector<Definition> definitions_in(std::span<const Token> tokens);

class PartialSource {
 public:
  explicit PartialSource(Tokens tokens) : tokens_(std::move(tokens)) {}

  // Leaves out what stands at `place`, which is "file:line", and all that uses it. False if nothing
  // stands there.
  bool leave_out(const std::string& place, const std::string& reason);

  bool has_kernel() const;
  const Tokens& tokens() const { return tokens_; }
  const std::map<std::string, std::string>& reasons() const { return reasons_; }  // by kernel

 private:
  Tokens tokens_;
  std::map<std::string, std::string> reasons_;
};

}  // namespace kerf::compile
