// SPIRV-Cross's view of one entry point, with what it does to its variables.
#pragma once

#include <map>
#include <set>
#include <spirv_cross/spirv_cross.hpp>

#include "steps.hpp"

namespace kerf::shader {

struct Uses {
  struct Place {
    std::uint32_t variable = 0;
    std::optional<std::uint32_t> member;             // or a vector's component; none for the whole
    auto operator<=>(const Place&) const = default;  // NOLINT(modernize-use-nullptr): no pointer
  };
  std::set<Place> read;
  std::set<Place> written;
  std::set<Place> changed_atomically;
  std::set<std::uint32_t> asked_for_length;
  std::set<std::string> float_atomics;  // as in Shader
};

class Module : public spirv_cross::Compiler {
 public:
  // `kernel` matters only if there are several entry points.
  Module(const Words& words, const std::string& kernel);

  const spirv_cross::SPIREntryPoint& entry() const { return get_entry_point(); }
  Uses find_uses() const;
  // A constant has several if others are defined as equal to it. Its own is the first.
  std::vector<std::string> names_of(std::uint32_t id) const;
  bool has_loop() const;
  std::vector<std::uint32_t> variables_in(spv::StorageClass storage) const;

  // Of an array's outermost dimension; 0 if its buffer decides.
  std::uint32_t length_of(const spirv_cross::SPIRType& array) const;

 private:
  class UseFinder;
};

// Sets its bindings and its push constants.
void read_resources(const Module& module, const Uses& uses, Shader& shader);

}  // namespace kerf::shader
