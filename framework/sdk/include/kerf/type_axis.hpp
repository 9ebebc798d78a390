// An axis whose values are C++ types.
#pragma once

#include <kerf/params.hpp>
#include <kerf/types.hpp>

#include <string>
#include <type_traits>

namespace kerf {
inline namespace sdk {

// As a kernel spells it: "float", "half", "uint". Specialise it for a type of your own.
template <class T>
std::string type_name() {
  if constexpr (std::is_same_v<T, Half>) {
    return "half";
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return "bfloat16";
  } else if constexpr (detail::is_narrow_real<T>) {
    return std::is_same_v<T, Fp8E4M3> ? "fp8_e4m3" : "fp8_e5m2";
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? "float" : "double";
  } else {
    static_assert(std::is_integral_v<T>, "specialise kerf::type_name for this type");
    const char* name = sizeof(T) == 1   ? "char"
                       : sizeof(T) == 2 ? "short"
                       : sizeof(T) == 4 ? "int"
                                        : "long";
    return std::string(std::is_signed_v<T> ? "" : "u") + name;
  }
}

template <class... Each>
struct Types {
  std::string name = "T";  // of the axis

  Values values() const { return {type_name<Each>()...}; }

  // Calls `use.template operator()<T>()` with the type that the case has.
  template <class Use>
  void with_type(const Params& params, const Use& use) const {
    const auto wanted = params.param<std::string>(name.c_str());
    if (((type_name<Each>() == wanted && (use.template operator()<Each>(), true)) || ...)) return;
    throw Stop(KERF_FAILED, "the plugin is not built for the type " + name + "=" + wanted);
  }
};

}  // namespace sdk
}  // namespace kerf
