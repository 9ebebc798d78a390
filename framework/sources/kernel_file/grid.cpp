#include "sources/kernel_file/grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/expression.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf {
namespace {

using Sizes = std::vector<std::string>;

// The dimension whose size the parameter's name suggests.
std::optional<std::size_t> dimension_named(const ExecData& data, std::size_t dimensions) {
  constexpr std::string_view counts =
      "n count size len length num total numel nelem nelems elements nelements numelements "
      "numitems nitems";
  constexpr std::array<std::string_view, 3> sides{"width w cols columns nx", "height h rows ny",
                                                  "depth d nz"};
  if (data.declared.kind != ArgumentKind::value || !data.is_integer) return std::nullopt;
  std::string name = lower_case(data.declared.name);
  std::erase(name, '_');
  for (std::size_t at = 0; at < std::min(dimensions, sides.size()); ++at) {
    const Sizes names = split(dimensions == 1 ? counts : sides.at(at), ' ');
    if (std::find(names.begin(), names.end(), name) != names.end()) return at;
  }
  return std::nullopt;
}

std::string product_of(const Sizes& sizes) {
  return sizes.size() == 1 ? sizes[0] : "(" + join(sizes, ") * (") + ")";
}

Sizes spelled(const suite::Dimensions& shape) {
  Sizes sizes;
  for (const std::size_t side : shape) sizes.push_back(std::to_string(side));
  return sizes;
}

// Empty unless --arg gives every dimension its size.
Sizes sizes_in_scalars(std::span<const ExecData> data, const ExecFlags& flags,
                       std::size_t dimensions) {
  Sizes sizes(dimensions);
  for (const ExecData& each : data) {
    const auto at = dimension_named(each, dimensions);
    const std::string value = given_for(flags.values, each.declared.name);
    if (at && sizes[*at].empty() && !value.starts_with("random")) sizes[*at] = value;
  }
  return std::count(sizes.begin(), sizes.end(), "") == 0 ? sizes : Sizes();
}

// Of the first array that has one; an output's may well be smaller than the grid, so those come
// last.
Sizes shape_in_data(std::span<const ExecData> data, const ExecFlags& flags) {
  if (flags.shapes.contains("")) return shape_in(flags.shapes.at(""));
  for (const auto use : {suite::Declared::Use::read, suite::Declared::Use::store}) {
    Sizes largest;
    for (const ExecData& each : data) {
      if (!each.is_array() || each.declared.use != use) continue;
      const Sizes shape = each.file_shape ? spelled(*each.file_shape)
                                          : shape_in(given_for(flags.shapes, each.declared.name));
      if (largest.empty() || (!shape.empty() && suite::constant_in(product_of(shape)) >
                                                    suite::constant_in(product_of(largest)))) {
        largest = shape;
      }
    }
    if (!largest.empty()) return largest;
  }
  return {};
}

// Whether a shape names the grid, or a scalar that is to be inferred from it.
bool follows_from_grid(const std::string& shape, std::span<const ExecData> data,
                       const ExecKernel& kernel) {
  return std::ranges::any_of(compile::tokens_at({}, shape), [&](const compile::Token& token) {
    const auto is_named = [&](const ExecData& each) { return each.declared.name == token.text; };
    return (token.text == "global" || std::ranges::any_of(data, is_named)) &&
           std::ranges::count(kernel.axes, token.text, &ParamOverride::name) == 0;
  });
}

Sizes guess_global(const ExecKernel& kernel, std::span<const ExecData> data, ExecFlags flags) {
  const std::size_t dimensions = kernel.signature.dimensions;
  if (Sizes sizes = sizes_in_scalars(data, flags, dimensions); !sizes.empty()) return sizes;
  std::erase_if(flags.shapes,
                [&](const auto& entry) { return follows_from_grid(entry.second, data, kernel); });
  if (const Sizes shape = shape_in_data(data, flags); !shape.empty()) {
    if (dimensions == 1) return {product_of(shape)};
    return shape.size() == dimensions ? Sizes(shape.rbegin(), shape.rend()) : Sizes();
  }
  // An integer of another name, such as a matrix's M, may be the size.
  const bool has_unknown_size = std::ranges::any_of(data, [&](const ExecData& each) {
    return each.declared.kind == ArgumentKind::value && each.is_integer &&
           !dimension_named(each, dimensions);
  });
  if (dimensions > 1 && has_unknown_size) return {};
  Sizes usual(dimensions, dimensions == 1 ? "1048576" : dimensions == 2 ? "1024" : "128");
  return usual;
}

// Empty if a size depends on an axis.
std::string fixed_extent(const Sizes& sizes, const char* flag) {
  std::vector<std::size_t> values;
  for (const std::string& size : sizes) {
    if (!suite::constant_in(size)) return {};
    values.push_back(suite::Scope({}).whole({size, {.key = flag}}, 1));
  }
  return suite::spell_extent(values);
}

void check_divides(const Sizes& local, const Sizes& global) {
  for (std::size_t at = 0; at < std::min(local.size(), global.size()); ++at) {
    const auto group = suite::constant_in(local[at]);
    const auto items = suite::constant_in(global[at]);
    if (!group || !items || std::fmod(*items, *group) == 0) continue;
    throw Error("--local: {} does not divide the global size {}; --pad rounds that up", local[at],
                global[at]);
  }
}

// Elsewhere, commas make a sweep.
void check_commas(const std::string& global, const suite::KernelSignature& kernel) {
  const Sizes sides = listed_in(global);
  for (std::size_t at = kernel.most_dimensions; at < sides.size(); ++at) {
    if (suite::constant_in(sides[at]) == 1) continue;
    throw Error(
        "--global: {0} is one grid of {1} dimensions, but {2} asks for its position in only {3}; "
        "to sweep the size, write --axis n={0} --global n; for such a grid, write sizes as in "
        "640x480",
        global, sides.size(), kernel.name, kernel.most_dimensions);
  }
}

void set_local(ExecGrid& grid, const ExecKernel& kernel, const ExecFlags& flags) {
  const std::size_t dimensions = grid.sides.size();
  Sizes tried;
  for (const std::string& text : flags.locals) {
    const Sizes pieces = listed_in(text);
    const bool is_one = dimensions > 1 && pieces.size() == dimensions &&
                        std::ranges::none_of(pieces, [](const std::string& piece) {
                          return piece == "auto" || sizes_in(piece).size() > 1;
                        });
    for (const std::string& each : is_one ? Sizes{text} : pieces) {
      grid.local = sizes_in(each);
      tried.push_back(each == "auto" ? each : fixed_extent(grid.local, "--local"));
      if (grid.is_known && !flags.pad) check_divides(grid.local, grid.sides);
      if (each == "auto" || grid.local.size() == dimensions) continue;
      throw Error("--local: {} must have as many dimensions as the grid, {}", each,
                  join(grid.sides, "x"));
    }
  }
  if (tried.size() > 1) {
    if (std::count(tried.begin(), tried.end(), "") > 0)
      throw Error("--local: a sweep takes only numbers");
    grid.axes.push_back({"local", tried});
    grid.local = {"local"};
  }
  if (tried.empty()) grid.local = spelled(kernel.signature.group_size);
  if (grid.local.size() > dimensions) grid.local.resize(dimensions);
}

// Large enough for the grid, for a count that is given, and for the data of the other arrays.
Sizes usual_shape(const ExecGrid& grid, std::span<const ExecData> data, const ExecFlags& flags) {
  Sizes shape = shape_in_data(data, flags);
  const auto items = suite::constant_in(product_of(grid.sides));
  if (flags.shapes.contains("") ||
      (items && !shape.empty() && suite::constant_in(product_of(shape)) >= items)) {
    return shape;
  }
  const Sizes count = grid.sides.size() == 1 ? sizes_in_scalars(data, flags, 1) : Sizes();
  if (!count.empty() && count != grid.sides)
    return {fmt::format("max({}, {})", count[0], grid.items())};
  return {grid.global.rbegin(), grid.global.rend()};
}

}  // namespace

std::string ExecGrid::items() const { return product_of(global); }

std::string ExecGrid::size_named(const ExecData& data) const {
  const auto at = dimension_named(data, sides.size());
  // A million turns of a loop in each of a million work-items would be a poor guess.
  if (!at || (sides.size() == 1 && data.declared.counts_a_loop)) return {};
  return global.size() == sides.size() ? global[*at] : fmt::format("global[{}]", *at);
}

ExecGrid find_grid(const ExecKernel& kernel, std::span<const ExecData> data, const ExecFlags& flags,
                   std::vector<std::string>& assumptions) {
  const std::size_t dimensions = kernel.signature.dimensions;
  check_commas(flags.global, kernel.signature);
  ExecGrid grid{
      .axes = kernel.axes,
      .sides = flags.global.empty() ? guess_global(kernel, data, flags) : sizes_in(flags.global)};
  grid.is_known = !grid.sides.empty();
  if (!grid.is_known) grid.sides.assign(dimensions, "1");
  const std::string extent = fixed_extent(grid.sides, "--global");
  grid.global = extent.empty() ? grid.sides : Sizes{"global"};
  // In the name, so that runs of different sizes are never judged against each other.
  if (!extent.empty()) grid.axes.insert(grid.axes.begin(), {"global", {extent}});
  if (flags.global.empty()) {
    assumptions.push_back("--global " +
                          shell_word(extent.empty() ? join(grid.sides, ",") : extent));
  }
  set_local(grid, kernel, flags);
  grid.shape = usual_shape(grid, data, flags);
  return grid;
}

std::vector<std::string> shape_in(const std::string& text) {
  Sizes sizes = sizes_in(text);
  if (suite::extent_in(text)) std::reverse(sizes.begin(), sizes.end());
  return sizes;
}

}  // namespace kerf
