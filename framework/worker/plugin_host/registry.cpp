// The functions of the host's table with which a plugin registers families of cases.
#include <span>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "worker/plugin_host/boundary.hpp"

namespace kerf {
namespace {

ParamTest as_test(const kerf_family* family, kerf_predicate predicate, void* user) {
  return [=](const std::vector<Param>& values) {
    const kerf_params params{family->host, &values};
    std::int32_t holds = 0;
    if (const kerf_status status = predicate(family->host, &params, user, &holds);
        status != KERF_OK) {
      throw Error("{}: {}", case_name(family->family.name, values),
                  error_from(family->host, status).what());
    }
    return holds != 0;
  };
}

kerf_status family_create(kerf_registry* registry, const char* name, kerf_setup setup, void* user,
                          kerf_family** family) {
  return serve(registry->host, [&] {
    Family made{.name = read_name(name, "a case name")};
    if (setup == nullptr) throw Error("{} has no setup callback", made.name);
    if (registry->families.size() == limits::cases_in_plugin) {
      throw Error("its cases are above the limit of {} in one plugin", limits::cases_in_plugin);
    }
    registry->families.push_back({registry->host, std::move(made), setup, user});
    if (family != nullptr) *family = &registry->families.back();
  });
}

kerf_status family_add_axis(kerf_family* family, const char* const* names, std::size_t name_count,
                            const char* const* values, std::size_t row_count) {
  return serve(family->host, [&] {
    if (row_count > limits::points_in_product) {
      throw Error("{}: an axis is above the limit of {} points", family->family.name,
                  limits::points_in_product);
    }
    Axis axis;
    for (const char* name : std::span(names, name_count)) {
      axis.names.push_back(read_name(name, "a parameter's name"));
    }
    for (std::size_t row = 0; row < row_count; ++row) {
      auto& texts = axis.rows.emplace_back();
      for (const char* value : std::span(values + row * name_count, name_count)) {
        if (value == nullptr) throw Error("{}: a parameter's value is NULL", family->family.name);
        texts.emplace_back(value);
      }
    }
    add_axis(family->family, std::move(axis));
  });
}

kerf_status family_add_constraint(kerf_family* family, kerf_predicate keep, void* user) {
  return serve(family->host, [&] {
    if (keep == nullptr) throw Error("{}: a constraint is NULL", family->family.name);
    family->family.constraints.push_back(as_test(family, keep, user));
  });
}

kerf_status family_add_tag(kerf_family* family, const char* tag, kerf_predicate applies,
                           void* user) {
  return serve(family->host, [&] {
    family->family.tags.push_back(
        {read_name(tag, "a tag"), applies == nullptr ? nullptr : as_test(family, applies, user)});
  });
}

kerf_status param(const kerf_params* params, const char* name, const char** value) {
  return serve(params->host, [&] {
    if (const Param* found = find_param(*params->values, read_name(name, "a parameter's name"))) {
      *value = found->value.c_str();
      return;
    }
    std::vector<std::string> names;
    for (const Param& known : *params->values) names.push_back(known.name);
    throw Error("there is no parameter named '{}'; this case has: {}", name,
                names.empty() ? "none" : join(names, ", "));
  });
}

}  // namespace

std::string read_name(const char* text, const char* what) {
  const std::string_view name = text == nullptr ? "" : text;
  if (name.empty()) throw Error("{} is empty", what);
  if (name.size() > limits::name_bytes) {
    throw Error("{} is above the limit of {} bytes: {}", what, limits::name_bytes,
                shortened(name, 60));
  }
  return std::string(name);
}

void serve_registry(kerf_host& host) {
  host.family_create = family_create;
  host.family_add_axis = family_add_axis;
  host.family_add_constraint = family_add_constraint;
  host.family_add_tag = family_add_tag;
  host.param = param;
}

}  // namespace kerf
