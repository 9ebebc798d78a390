// The types that a kernel source defines, and the parameters that it declares with them.
#pragma once

#include <map>
#include <string>

#include "sources/suite/parse/signatures.hpp"
#include "worker/compile/declarations.hpp"

namespace kerf::suite {

class SourceTypes {
 public:
  // Under `#pragma pack` no struct's layout is known.
  SourceTypes(Language language, bool knows_packing)
      : language_(language), knows_packing_(knows_packing) {}

  // Takes in a declaration at file scope, without its semicolon.
  void define(compile::Span declaration);

  Declared parameter(compile::Span declaration) const;

 private:
  struct Sized {
    DataType type;
    std::size_t alignment = 1;
  };

  std::optional<Sized> sized(const compile::TypeWords& words) const;
  std::optional<Sized> lay_out(compile::Span body, compile::Span whole) const;

  Language language_;
  bool knows_packing_;
  compile::Typedefs typedefs_;
  std::map<std::string, Sized> structs_;  // by their tags
};

}  // namespace kerf::suite
