// Writes a computation's OpenCL C. An author's names reach it only behind a prefix, or as the
// variables of their own transformation; and the kernel comes last, so its macros touch nothing.
#pragma once

#include <kerf/transform/arithmetic.hpp>
#include <kerf/transform/graph.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace kerf {
inline namespace sdk {
namespace transform::detail {

inline constexpr const char* access_macros = R"(#define KERF_INDEX kerf_tr_index
#define KERF_LOAD(a, i) kerf_tr_load_##a(KERF_ARGUMENTS, i)
#define KERF_STORE(a, i, x) kerf_tr_store_##a(KERF_ARGUMENTS, i, x)
#define KERF_SCALAR(a) kerf_tr_scalar_##a
)";

inline std::string pass_name(const Stage& stage) { return "kerf_tr_pass_" + stage.target; }

class Generator {
 public:
  // `typed` has one entry for each of the graph's values.
  Generator(const Graph& graph, const std::vector<Parameter>& typed, Mode mode, bool fp64)
      : graph_(graph), typed_(typed), fused_(mode == Mode::fused), text_(arithmetic(fp64)) {
    const auto outermost = fused_ ? graph.leaves(graph.kernel()) : values_of(graph.kernel());
    text_ += access_macros;
    line({"#define KERF_SIGNATURE ",
          listed(outermost, [&](std::size_t value) { return declare(value, typed[value].role); })});
    line({"#define KERF_ARGUMENTS ",
          listed(outermost, [&](std::size_t value) { return argument(value); })});
    for (const std::size_t value : outermost) write_memory_access(value);
    // From the outside in, so that each function is defined before its caller.
    std::for_each(graph.stages.rbegin(), graph.stages.rend() - 1, [&](const Stage& stage) {
      line({});
      write_tags(stage);
      fused_ ? write_fused(stage) : write_pass(stage);
      for (const Slot& slot : stage.slots) line({"#undef kerf_tr_tag_", slot.port.name});
    });
    write_kernel();
  }

  const std::string& text() const { return text_; }

 private:
  void line(std::initializer_list<std::string_view> pieces) {
    for (const std::string_view piece : pieces) text_ += piece;
    text_ += '\n';
  }

  std::string type(std::size_t value) const { return c_name(typed_[value].type); }
  std::string argument(std::size_t value) const { return "kerf_tr_arg_" + typed_[value].name; }
  std::string in_memory(std::size_t value) const { return argument(value) + "[kerf_tr_index]"; }
  std::string accessor(std::size_t value) const { return "kerf_tr_access_" + typed_[value].name; }

  std::string declare(std::size_t value, Role role) const {
    if (role == Role::scalar) return type(value) + " " + argument(value);
    return (role == Role::input ? "global const " : "global ") + type(value) + "* " +
           argument(value);
  }

  // An input's accessor returns an element, and an output's takes one.
  void open_accessor(std::size_t value) {
    const bool loads = typed_[value].role == Role::input;
    line({"static inline ", loads ? type(value) : "void", " ", accessor(value),
          "(KERF_SIGNATURE, size_t kerf_tr_index",
          loads ? "" : ", " + type(value) + " kerf_tr_value", ") {"});
  }

  void write_memory_access(std::size_t value) {
    if (typed_[value].role == Role::scalar) return;
    line({});
    open_accessor(value);
    if (typed_[value].role == Role::input) {
      line({"  return ", in_memory(value), ";\n}"});
    } else {
      line({"  ", in_memory(value), " = kerf_tr_value;\n}"});
    }
  }

  void write_fused(const Stage& stage) {
    open_accessor(*graph_.find(stage.target));
    write_element(stage);
  }

  void write_pass(const Stage& stage) {
    const auto parameter = [&](const Slot& slot) { return declare(slot.value, slot.role); };
    line({"kernel void ", pass_name(stage), "(", listed(stage.slots, parameter), ") {"});
    line({"  const size_t kerf_tr_index = get_global_id(0);"});
    // Only where it is needed, as the test would slow a CPU's pass, and so flatter fusing.
    if (const std::size_t count = graph_.target_of(stage).count; count % pass_group_size != 0) {
      line({"  if (kerf_tr_index >= ", std::to_string(count), "UL) return;"});
    }
    write_element(stage);
  }

  // The rest of a function: it fetches the inputs, runs the code, and delivers the outputs.
  void write_element(const Stage& stage) {
    for (const Slot& slot : stage.slots) {
      if (slot.role == Role::output) {
        line({"  ", type(slot.value), " ", slot.port.name, ";"});
      } else {
        line({"  const ", type(slot.value), " ", slot.port.name, " = ", fetch(stage, slot), ";"});
      }
    }
    line({"  {\n#line 1 \"", stage.name, " at ", stage.target, "\"\n", stage.code, "\n  }"});
    const auto next_line = std::count(text_.begin(), text_.end(), '\n') + 2;
    line({"#line ", std::to_string(next_line), " \"generated\""});
    for (const Slot& slot : stage.slots) {
      if (slot.role == Role::output) line({"  ", deliver(stage, slot), ";"});
    }
    line({"}"});
  }

  std::string fetch(const Stage& stage, const Slot& slot) const {
    if (slot.role == Role::scalar) return argument(slot.value);
    if (!fused_) return in_memory(slot.value);
    if (graph_.is_target(stage, slot)) return "kerf_tr_value";
    return accessor(slot.value) + "(KERF_ARGUMENTS, kerf_tr_index)";
  }

  std::string deliver(const Stage& stage, const Slot& slot) const {
    if (!fused_) return in_memory(slot.value) + " = " + slot.port.name;
    if (graph_.is_target(stage, slot)) return "return " + slot.port.name;
    return accessor(slot.value) + "(KERF_ARGUMENTS, kerf_tr_index, " + slot.port.name + ")";
  }

  void write_tags(const Stage& stage) {
    for (const Slot& slot : stage.slots) {
      line({"#define kerf_tr_tag_", slot.port.name, " ", tag(typed_[slot.value].type)});
    }
  }

  // The macros reach the kernel's own parameters alone, so that one text serves both modes.
  void write_kernel() {
    const Stage& kernel = graph_.kernel();
    line({});
    write_tags(kernel);
    for (const Slot& slot : kernel.slots) {
      if (slot.role == Role::scalar) {
        line({"#define kerf_tr_scalar_", slot.port.name, " ", argument(slot.value)});
      } else {
        line({"#define kerf_tr_", slot.role == Role::input ? "load_" : "store_", slot.port.name,
              " ", accessor(slot.value)});
      }
    }
    line({"#line 1 \"", kernel.name, "\"\n", kernel.code});
  }

  const Graph& graph_;
  const std::vector<Parameter>& typed_;
  bool fused_;
  std::string text_;
};

}  // namespace transform::detail
}  // namespace sdk
}  // namespace kerf
