// The types that a kernel source defines, and the parameters that it declares with them.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "sources/suite/parse/signatures.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf::suite {

class SourceTypes {
 public:
  using Tokens = std::span<const compile::Token>;

  // Under `#pragma pack` no struct's layout is known.
  SourceTypes(Language language, bool knows_packing)
      : language_(language), knows_packing_(knows_packing) {}

  // Takes in a declaration at file scope, without its semicolon.
  void define(Tokens declaration);
  void alias(const std::string& name, Tokens type) { typedefs_[name] = words_of(type, false); }

  Declared parameter(Tokens declaration) const;

 private:
  struct Sized {
    DataType type;
    std::size_t alignment = 1;
  };

  // With typedefs written out, and "*" for a pointer or an array.
  std::vector<std::string> words_of(Tokens tokens, bool ends_in_name = true) const;
  std::optional<Sized> find(const std::vector<std::string>& words) const;
  std::optional<Sized> lay_out(Tokens body, Tokens whole) const;

  Language language_;
  bool knows_packing_;
  std::map<std::string, std::vector<std::string>> typedefs_;
  std::map<std::string, Sized> structs_;  // by their tags
};

}  // namespace kerf::suite
