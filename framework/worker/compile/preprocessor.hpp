// Preprocesses OpenCL C. NVRTC cannot hand back what its own preprocessor makes, and only after
// that step is it plain what is a qualifier, a kernel or a vector literal.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/kernel.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::compile {

// Gives the next token, or none at the end.
using TokenStream = std::function<std::optional<Token>()>;

// Whether it is __has_builtin or one of its like, which a condition can call.
bool is_query(std::string_view name);

// The macros and their expansion. Its functions throw CaseError for a mistake in the source.
class Macros {
 public:
  // `definition` is what follows #define, and is not empty.
  void define(Span definition);
  void undefine(const std::string& name) { macros_.erase(name); }
  bool is_defined(const std::string& name) const;

  // What a macro's body gives takes the place of the call. The stream may use this object.
  Tokens expand(const TokenStream& stream);
  Tokens expand(Span tokens);

  // Leaves the operands of `defined` and of the compiler's queries as they are.
  Tokens expand_condition(Span tokens);

 private:
  struct Macro;
  class Expansion;

  std::map<std::string, std::shared_ptr<Macro>> macros_;
  std::size_t tokens_made_ = 0;
  std::size_t counter_ = 0;
  bool in_condition_ = false;
};

// No directive is left but pragmas, each as one token. Throws CaseError for a mistake.
Tokens preprocess(const ProgramSource& source);

}  // namespace kerf::compile
