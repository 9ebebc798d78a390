// The one header that a C++ plugin includes: registration, and everything a case uses.
#pragma once

#include <kerf/abi.h>
#include <kerf/error.hpp>
#include <kerf/expect.hpp>
#include <kerf/params.hpp>
#include <kerf/random.hpp>
#include <kerf/state.hpp>
#include <kerf/type_axis.hpp>

#include <cstdint>
#include <forward_list>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace kerf {
inline namespace sdk {

using Setup = std::function<void(State&)>;
using Predicate = std::function<bool(const Params&)>;

namespace detail {

// The host keeps pointers to these for as long as the plugin is loaded.
struct Callbacks {
  std::forward_list<Setup> setups;
  std::forward_list<Predicate> predicates;
};

inline kerf_status call_setup(const kerf_host* host, kerf_state* handle, void* user) {
  return guarded(host, [&] {
    State state(host, handle);
    (*static_cast<Setup*>(user))(state);
  });
}

inline kerf_status call_predicate(const kerf_host* host, const kerf_params* params, void* user,
                                  std::int32_t* holds) {
  return guarded(host, [&] { *holds = (*static_cast<Predicate*>(user))({host, params}) ? 1 : 0; });
}

}  // namespace detail

// Cases that share a name and a setup callback: one for each point in the product of the axes.
class Family {
 public:
  Family(const kerf_host* host, kerf_family* handle, detail::Callbacks& callbacks)
      : host_(host), handle_(handle), callbacks_(&callbacks) {}

  Family axis(const std::string& name, const Values& values) const {
    std::vector<const char*> texts;
    for (const Value& value : values) texts.push_back(value.text().c_str());
    return add_axis({name.c_str()}, texts);
  }

  // Parameters that step together: one value of each name in every row.
  Family rows(const Values& names, const std::vector<Values>& table) const {
    std::vector<const char*> name_texts;
    for (const Value& name : names) name_texts.push_back(name.text().c_str());
    std::vector<const char*> texts;
    for (const Values& row : table) {
      if (row.size() != names.size()) {
        throw Stop(KERF_FAILED, "rows: a row has " + detail::spell(row.size()) + " values for " +
                                    detail::spell(names.size()) + " names");
      }
      for (const Value& value : row) texts.push_back(value.text().c_str());
    }
    return add_axis(name_texts, texts);
  }

  // Keeps only the points of the product for which `keep` holds.
  Family where(Predicate keep) const {
    return checked(
        host_->family_add_constraint(handle_, detail::call_predicate, hold(std::move(keep))));
  }

  Family tag(const std::string& name) const {
    return checked(host_->family_add_tag(handle_, name.c_str(), nullptr, nullptr));
  }

  Family tag(const std::string& name, Predicate applies) const {
    return checked(host_->family_add_tag(handle_, name.c_str(), detail::call_predicate,
                                         hold(std::move(applies))));
  }

  // Says that its kernels have a source in GLSL or SPIR-V. Only then does it run on Vulkan unasked.
  Family has_shaders() const { return tag("shaders"); }

  // Names an axis that changes how the work is done and not the work, so that kerf tells which of
  // its values is the fastest.
  Family tune(const std::string& axis_name) const { return tag("tune:" + axis_name); }

 private:
  Family add_axis(const std::vector<const char*>& names,
                  const std::vector<const char*>& texts) const {
    const std::size_t row_count = names.empty() ? 0 : texts.size() / names.size();
    return checked(
        host_->family_add_axis(handle_, names.data(), names.size(), texts.data(), row_count));
  }
  Predicate* hold(Predicate predicate) const {
    return &callbacks_->predicates.emplace_front(std::move(predicate));
  }
  Family checked(kerf_status status) const {
    detail::check(host_, status);
    return *this;
  }

  const kerf_host* host_;
  kerf_family* handle_;
  detail::Callbacks* callbacks_;
};

class Cases {
 public:
  Cases(const kerf_host* host, kerf_registry* handle, detail::Callbacks& callbacks)
      : host_(host), handle_(handle), callbacks_(&callbacks) {}

  Family add(const std::string& name, Setup setup) const {
    Setup* held = &callbacks_->setups.emplace_front(std::move(setup));
    kerf_family* family = nullptr;
    detail::check(host_,
                  host_->family_create(handle_, name.c_str(), detail::call_setup, held, &family));
    return {host_, family, *callbacks_};
  }

  // With an axis over types, for a setup such as `[&]<class T>(kerf::State& state) { ... }`.
  // Without the `&`, nvcc warns of it.
  template <class... Each, class Template>
  Family add(const std::string& name, const Types<Each...>& types, Template setup) const {
    return add(name,
               [=](State& state) {
                 types.with_type(state, [&]<class T>() { setup.template operator()<T>(state); });
               })
        .axis(types.name, types.values());
  }

  // With two of them, and every combination.
  template <class... First, class... Second, class Template>
  Family add(const std::string& name, const Types<First...>& first, const Types<Second...>& second,
             Template setup) const {
    return add(name, first,
               [=]<class T>(State& state) {
                 second.with_type(state,
                                  [&]<class U>() { setup.template operator()<T, U>(state); });
               })
        .axis(second.name, second.values());
  }

 private:
  const kerf_host* host_;
  kerf_registry* handle_;
  detail::Callbacks* callbacks_;
};

namespace detail {

// `Register` has internal linkage, so no two plugins in a process share these statics.
template <void (*Register)(Cases&)>
const kerf_plugin* entry() {
  static const kerf_plugin plugin{sizeof(kerf_plugin), KERF_ABI_VERSION,
                                  [](const kerf_host* host, kerf_registry* registry) {
                                    static Callbacks callbacks;
                                    Cases cases(host, registry, callbacks);
                                    return guarded(host, [&] { Register(cases); });
                                  }};
  return &plugin;
}

}  // namespace detail
}  // namespace sdk
}  // namespace kerf

// Once in a plugin, at file scope: `KERF_PLUGIN(cases) { cases.add(...); }`
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a parameter
#define KERF_PLUGIN(cases)                                \
  static void kerf_register_cases(::kerf::Cases&);        \
  extern "C" const kerf_plugin* kerf_plugin_entry(void) { \
    return ::kerf::detail::entry<kerf_register_cases>();  \
  }                                                       \
  static void kerf_register_cases(::kerf::Cases& cases)
// NOLINTEND(bugprone-macro-parentheses)
