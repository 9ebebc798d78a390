// A plan that is built on a device, and is called like a kernel.
#pragma once

#include <kerf/state.hpp>
#include <kerf/transform/plan.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kerf {
inline namespace sdk {
namespace transform {

// Make it in the setup. A call then allocates nothing.
class Pipeline {
 public:
  // Ends the case as `skipped` if the plan needs fp64 and the device has none.
  Pipeline(const State& state, Plan plan, const std::string& options = {},
           const std::vector<Header>& headers = {})
      : plan_(std::move(plan)) {
    if (plan_.needs_fp64) state.require_fp64();
    for (const Parameter& temporary : plan_.temporaries) {
      temporaries_.push_back(state.output<std::byte>(temporary.count * size_of(temporary.type)));
    }
    const Program program =
        state.program({.opencl = plan_.source, .headers = headers, .name = "generated"}, options);
    for (const Pass& pass : plan_.passes) {
      const Kernel& kernel = kernels_.emplace_back(program.kernel(pass.kernel.c_str()));
      if (pass.items == 0) max_group_size_ = kernel.max_group_size();
    }
    scratch_.reserve(usual_argument_limit);
  }

  const Plan& plan() const { return plan_; }

  // Of the author's kernel.
  std::size_t max_group_size() const { return max_group_size_; }

  // Takes the signature's arguments, which it checks, and then those that the kernel declares after
  // KERF_SIGNATURE. The grid is that of the author's kernel.
  template <class... Args>
  void operator()(const Grid& grid, const Args&... args) const {
    check_count(sizeof...(Args));
    [[maybe_unused]] std::size_t position = 0;
    ((position < plan_.signature.size() ? check(plan_.signature[position++], args) : void()), ...);
    launch(grid, std::array<kerf_arg, sizeof...(Args)>{sdk::detail::describe(args)...});
  }

  // The same, for arguments whose types are known only at run time, and are the caller's to check.
  void launch(const Grid& grid, std::span<const kerf_arg> args) const {
    check_count(args.size());
    const std::size_t outer = plan_.signature.size();
    for (std::size_t at = 0; at < kernels_.size(); ++at) {
      const Pass& pass = plan_.passes[at];
      const Kernel& kernel = kernels_[at];
      scratch_.clear();
      for (const std::size_t from : pass.arguments) {
        scratch_.push_back(from < outer ? args[from] : temporaries_[from - outer].at(0));
      }
      if (pass.items == 0) {
        for (const kerf_arg& own : args.subspan(outer)) scratch_.push_back(own);
        kernel.launch(grid, scratch_);
      } else {
        const std::size_t group = std::min(pass_group_size, kernel.max_group_size());
        kernel.launch({.global = pass.items, .local = std::bit_floor(group)}, scratch_);
      }
    }
  }

 private:
  // As many pointers as fit in the 1024 bytes of arguments that OpenCL promises.
  static constexpr std::size_t usual_argument_limit = 128;

  void check_count(std::size_t count) const {
    if (count >= plan_.signature.size()) return;
    throw Stop(KERF_FAILED, "kernel " + plan_.name + " takes (" + to_string(plan_.signature) +
                                "), but got only " + std::to_string(count) + " of them");
  }

  [[noreturn]] void refuse(const Parameter& parameter, const std::string& got) const {
    throw Stop(KERF_FAILED, "kernel " + plan_.name + ", parameter '" + parameter.name +
                                "': takes " + to_string(parameter) + ", but got " + got);
  }

  static std::string name_of(std::optional<Type> type) {
    return type ? to_string(*type) : "another type";
  }

  template <class T>
  void check(const Parameter& parameter, const Buffer<T>& buffer) const {
    constexpr auto type = detail::find_type<T>();
    if (parameter.role == Role::scalar || type != parameter.type ||
        buffer.size() < parameter.count) {
      refuse(parameter, "a buffer of " + name_of(type) + "[" + std::to_string(buffer.size()) + "]");
    }
  }

  template <class T>
  void check(const Parameter& parameter, const T& /*value*/) const {
    constexpr auto type = detail::find_type<T>();
    if (parameter.role != Role::scalar || type != parameter.type) {
      refuse(parameter, "a value of " + name_of(type));
    }
  }

  // `buffer.at(offset)` has lost its type and its size.
  void check(const Parameter& parameter, const kerf_arg& arg) const {
    if (arg.kind != (parameter.role == Role::scalar ? KERF_ARG_BYTES : KERF_ARG_BUFFER)) {
      refuse(parameter, "another kind of argument");
    }
  }

  Plan plan_;
  std::vector<Buffer<std::byte>> temporaries_;
  std::vector<Kernel> kernels_;  // one for each pass
  std::size_t max_group_size_ = 0;
  mutable std::vector<kerf_arg> scratch_;
};

}  // namespace transform
}  // namespace sdk
}  // namespace kerf
