// The grid of `kerf exec`: from its flags, or else from the data.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sources/kernel_file/inference.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf {
namespace {

using suite::Declared;

// The dimension whose size the parameter's name suggests.
std::optional<std::size_t> dimension_named(const Declared& declared, std::size_t dimensions) {
  constexpr std::string_view counts =
      "n count size len length num total numel nelem nelems elements nelements numelements "
      "numitems nitems";
  constexpr std::array<std::string_view, 3> sides{"width w cols columns nx", "height h rows ny",
                                                  "depth d nz"};
  if (declared.kind != ArgumentKind::value || !is_integer(declared)) return std::nullopt;
  std::string name = lower_case(declared.name);
  std::erase(name, '_');
  for (std::size_t at = 0; at < std::min(dimensions, sides.size()); ++at) {
    if (compile::is_among(name, dimensions == 1 ? counts : sides.at(at))) return at;
  }
  return std::nullopt;
}

std::string product_of(const Sizes& sizes) {
  return sizes.size() == 1 ? sizes[0] : "(" + join(sizes, ") * (") + ")";
}

// Empty unless --arg gives every dimension its size.
Sizes sizes_in_scalars(const ExecSuite& made, std::size_t dimensions) {
  Sizes sizes(dimensions);
  for (const Declared& each : made.kernel.parameters) {
    const auto at = dimension_named(each, dimensions);
    const std::string value = given_for(made.flags.values, each.name);
    if (at && sizes[*at].empty() && !value.starts_with("random")) sizes[*at] = value;
  }
  return std::count(sizes.begin(), sizes.end(), "") == 0 ? sizes : Sizes();
}

// The largest among the inputs. An output's may well be smaller than the grid, so those come last.
Sizes shape_in_data(const ExecSuite& made, const ByParameter& shapes) {
  if (shapes.contains("")) return shape_in(shapes.at(""));
  for (const auto use : {Declared::Use::read, Declared::Use::store}) {
    Sizes largest;
    for (const Declared& each : made.kernel.parameters) {
      if (!is_array(each) || each.use != use) continue;
      const Sizes shape = shape_in(given_for(shapes, each.name));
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
bool follows_from_grid(const std::string& shape, const ExecSuite& made) {
  return std::ranges::any_of(compile::tokens_at({}, shape), [&](const compile::Token& token) {
    return !is_axis(made, token.text) &&
           (token.is("global") ||
            std::ranges::count(made.kernel.parameters, token.text, &Declared::name) > 0);
  });
}

Sizes guess_global(const ExecSuite& made, ByParameter shapes) {
  const std::size_t dimensions = made.kernel.dimensions;
  if (Sizes sizes = sizes_in_scalars(made, dimensions); !sizes.empty()) return sizes;
  std::erase_if(shapes, [&](const auto& entry) { return follows_from_grid(entry.second, made); });
  if (const Sizes shape = shape_in_data(made, shapes); !shape.empty()) {
    if (dimensions == 1) return {product_of(shape)};
    return shape.size() == dimensions ? Sizes(shape.rbegin(), shape.rend()) : Sizes();
  }
  // An integer of another name, such as a matrix's M, may be the size.
  const bool has_unknown_size =
      std::ranges::any_of(made.kernel.parameters, [&](const Declared& each) {
        return each.kind == ArgumentKind::value && is_integer(each) &&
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

void set_local(ExecGrid& grid, ExecSuite& made) {
  const std::size_t dimensions = grid.sides.size();
  Sizes tried;
  for (const std::string& text : made.flags.locals) {
    const Sizes pieces = listed_in(text);
    const bool is_one = dimensions > 1 && pieces.size() == dimensions &&
                        std::ranges::none_of(pieces, [](const std::string& piece) {
                          return piece == "auto" || sizes_in(piece).size() > 1;
                        });
    for (const std::string& each : is_one ? Sizes{text} : pieces) {
      grid.local = sizes_in(each);
      tried.push_back(each == "auto" ? each : fixed_extent(grid.local, "--local"));
      if (grid.is_known && !made.flags.pad) check_divides(grid.local, grid.sides);
      if (each == "auto" || grid.local.size() == dimensions) continue;
      throw Error("--local: {} must have as many dimensions as the grid, {}", each,
                  join(grid.sides, "x"));
    }
  }
  if (tried.size() > 1) {
    if (std::count(tried.begin(), tried.end(), "") > 0)
      throw Error("--local: a sweep takes only numbers");
    made.benchmark.axes.push_back(sweep_of("local", tried));
    grid.local = {"local"};
  }
  if (tried.empty()) grid.local = sizes_in(suite::spell_extent(made.kernel.group_size));
  if (grid.local.size() > dimensions) grid.local.resize(dimensions);
}

// Large enough for the grid, for a count that is given, and for the data of the other arrays.
Sizes usual_shape(const ExecGrid& grid, const ExecSuite& made, const ByParameter& shapes) {
  Sizes shape = shape_in_data(made, shapes);
  const auto items = suite::constant_in(product_of(grid.sides));
  if (shapes.contains("") ||
      (items && !shape.empty() && suite::constant_in(product_of(shape)) >= items)) {
    return shape;
  }
  const Sizes count = grid.sides.size() == 1 ? sizes_in_scalars(made, 1) : Sizes();
  if (!count.empty() && count != grid.sides)
    return {fmt::format("max({}, {})", count[0], grid.items())};
  return {grid.global.rbegin(), grid.global.rend()};
}

}  // namespace

std::string ExecGrid::items() const { return product_of(global); }

std::string ExecGrid::size_named(const Declared& declared) const {
  const auto at = dimension_named(declared, sides.size());
  // A million turns of a loop in each of a million work-items would be a poor guess.
  if (!at || (sides.size() == 1 && declared.counts_a_loop)) return {};
  return global.size() == sides.size() ? global[*at] : fmt::format("global[{}]", *at);
}

ExecGrid find_grid(ExecSuite& made, const ByParameter& shapes) {
  const std::string& given = made.flags.global;
  check_commas(given, made.kernel);
  ExecGrid grid{.sides = given.empty() ? guess_global(made, shapes) : sizes_in(given)};
  grid.is_known = !grid.sides.empty();
  if (!grid.is_known) grid.sides.assign(made.kernel.dimensions, "1");
  const std::string extent = fixed_extent(grid.sides, "--global");
  grid.global = extent.empty() ? grid.sides : Sizes{"global"};
  // In the name, so that runs of different sizes are never judged against each other.
  std::vector<suite::Sweep>& axes = made.benchmark.axes;
  if (!extent.empty()) axes.insert(axes.begin(), sweep_of("global", {extent}));
  if (given.empty()) {
    made.assumptions.push_back("--global " +
                               shell_word(extent.empty() ? join(grid.sides, ",") : extent));
  }
  set_local(grid, made);
  grid.shape = usual_shape(grid, made, shapes);
  return grid;
}

}  // namespace kerf
