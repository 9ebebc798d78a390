// Writes the C program, and its table of the recorded dispatches.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "reproduce.c.hpp"
#include "sources/capture/suite/captured_suite.hpp"
#include "sources/suite/parse/expression.hpp"
#include "sources/suite/parse/limits.hpp"
#include "worker/compile/binary_source.hpp"

namespace kerf::capture {
namespace {

// In octal, as a hexadecimal escape would take in the digits after it.
std::string c_string(std::string_view bytes) {
  std::string text = "\"";
  for (const char each : bytes) {
    const auto byte = static_cast<unsigned char>(each);
    const bool is_plain = byte >= ' ' && byte < 127 && each != '"' && each != '\\' && each != '?';
    text += is_plain ? std::string(1, each) : fmt::format("\\{:03o}", byte);
  }
  return text + '"';
}

std::string c_sizes(const std::vector<std::size_t>& sizes) {
  return sizes.empty() ? "{0}" : fmt::format("{{{}}}", fmt::join(sizes, ", "));
}

std::string c_image(const Argument& argument) {
  static const std::map<std::string, const char*> plain{
      {"float32", "FLOAT"},         {"float16", "HALF_FLOAT"},   {"int8", "SIGNED_INT8"},
      {"int16", "SIGNED_INT16"},    {"int32", "SIGNED_INT32"},   {"uint8", "UNSIGNED_INT8"},
      {"uint16", "UNSIGNED_INT16"}, {"uint32", "UNSIGNED_INT32"}};
  const std::string& type = argument.type;
  std::vector<std::size_t> sides(argument.sides.rbegin() + 1, argument.sides.rend());
  const std::size_t dimensions = sides.size();
  const std::size_t channels = argument.sides.back();
  sides.resize(3, 1);
  return fmt::format(
      ", .format = {{CL_{}, CL_{}}}, .shape = {{.image_type = CL_MEM_OBJECT_IMAGE{}D, "
      ".image_width = {}, .image_height = {}, .image_depth = {}}}",
      std::string("RGBA").substr(0, channels),
      argument.is_normalized
          ? fmt::format("{}NORM_INT{}", type[0] == 'u' ? 'U' : 'S', type.ends_with("16") ? 16 : 8)
          : plain.at(type),
      dimensions, sides[0], sides[1], sides[2]);
}

std::string c_sampler(const Argument& argument) {
  static const std::map<std::string, const char*> edges{{"none", "NONE"},
                                                        {"clamp", "CLAMP_TO_EDGE"},
                                                        {"border", "CLAMP"},
                                                        {"repeat", "REPEAT"},
                                                        {"mirror", "MIRRORED_REPEAT"}};
  return fmt::format(
      "{{sampler, .is_normalized = {:d}, .edge = CL_ADDRESS_{}, .filter = CL_FILTER_{}}}",
      argument.is_normalized, edges.at(argument.edge), argument.is_linear ? "LINEAR" : "NEAREST");
}

class TableWriter {
 public:
  TableWriter(Path records, Path folder)
      : records_(std::move(records)), folder_(std::move(folder)) {}

  void add(const Configuration& configuration, const Dispatch& dispatch) {
    const std::string text = read_file(records_ / configuration.program, suite::most_kernel_bytes);
    if (compile::is_binary_source(text)) throw Error("{}", compile::binary_advice);
    create_directories(folder_);
    const auto [source, fresh] =
        sources_.try_emplace(text, fmt::format("{}.{}.cl", configuration.kernel, count_ + 1));
    if (fresh) write_file(folder_ / source->second, text);
    const std::string name = fmt::format("arguments_{}", ++count_);
    arguments_ += fmt::format("static const struct Argument {}[] = {{\n", name);
    for (const Argument& each : dispatch.arguments) {
      arguments_ += fmt::format("    {},  // {}\n", c_argument(each, dispatch.has_ended),
                                c_string(trimmed(each.type + " " + each.name)));
    }
    arguments_ += dispatch.arguments.empty() ? "    {.kind = value}};\n\n" : "};\n\n";
    dispatches_ += fmt::format("    {{{}, {}, {}, {}, {}, {}, {}, {}, {}}},\n",
                               c_string(source->second), c_string(configuration.options),
                               c_string(configuration.kernel), configuration.global.size(),
                               c_sizes(configuration.offset), c_sizes(configuration.global),
                               c_sizes(configuration.local), dispatch.arguments.size(), name);
  }

  void finish() const {
    write_file(folder_ / "reproduce.c", embedded::reproduce_c);
    write_file(folder_ / "dispatches.h",
               fmt::format("// The recorded kernels and their arguments, for reproduce.c.\n\n{}"
                           "static const struct Dispatch dispatches[] = {{\n{}}};\n",
                           arguments_, dispatches_));
  }

 private:
  // Empty for zeros.
  std::string data_file(const std::string& record) {
    if (record.empty()) return "";
    const auto [known, fresh] =
        data_.try_emplace(record, fmt::format("data/{}.raw", data_.size() + 1));
    if (!fresh) return known->second;
    create_directories(folder_ / "data");
    write_file(folder_ / known->second,
               std::string_view(read_file(records_ / record, SIZE_MAX / 2)).substr(header_bytes));
    return known->second;
  }

  std::string c_argument(const Argument& argument, bool has_ended) {
    using enum Argument::Kind;
    if (argument.kind == sampler) return c_sampler(argument);
    if (argument.kind == value) {
      return fmt::format("{{value, .bytes = {}, .contents = {}}}", argument.bytes,
                         c_string(std::string(argument.value.begin(), argument.value.end())));
    }
    if (argument.kind == nothing) return fmt::format("{{local, .bytes = {}}}", argument.bytes);
    if (argument.within >= 0) {
      return fmt::format("{{view, .bytes = {}, .within = {}, .offset = {}}}", argument.bytes,
                         argument.within, argument.offset);
    }
    std::string text = fmt::format("{{{}, .bytes = {}, .contents = {}",
                                   argument.kind == image ? "image" : "buffer", argument.bytes,
                                   c_string(data_file(argument.before)));
    if (has_ended && argument.before != argument.after)
      text += ", .output = " + c_string(data_file(argument.after));
    if (argument.type.starts_with("double")) text += ", .real_bytes = 8";
    if (argument.type.starts_with("float") && argument.type != "float16")
      text += ", .real_bytes = 4";
    return text + (argument.kind == image ? c_image(argument) : "") + "}";
  }

  Path records_;
  Path folder_;
  std::size_t count_ = 0;
  std::map<std::string, std::string> sources_;  // from a text to its file
  std::map<std::string, std::string> data_;     // from a record's file to the folder's
  std::string arguments_;
  std::string dispatches_;
};

// A set-up may call a kernel with other values than the timed calls, which come later. Of those,
// the first is the likeliest to change its outputs, so that they can be checked.
const Dispatch& dispatch_to_show(const Recording& recording) {
  return *std::ranges::find_if(recording.dispatches, [&](const Dispatch& each) {
    return std::ranges::equal(each.arguments, recording.dispatches.back().arguments, {},
                              &Argument::value, &Argument::value);
  });
}

}  // namespace

void write_reproducer(const Path& records, const std::string& case_name, const Path& folder) {
  std::vector<Recording> all = read_recordings(records);
  std::string refusal =
      "no kernel of it was recorded; if a library and PyOpenCL each have their own OpenCL loader, "
      "name the system's in LD_PRELOAD";
  for (const Recording& each : all) {
    if (!each.configuration.refusal.empty()) refusal = each.configuration.refusal;
  }
  std::erase_if(all, [](const Recording& each) { return each.dispatches.empty(); });
  if (all.empty()) throw Error("{}", refusal);
  const auto is_other = [&](const Recording& each) {
    const std::string size = suite::spell_extent(each.configuration.global);
    return (case_name + "/").find("/global:" + size + "/") == std::string::npos;
  };
  if (!std::ranges::all_of(all, is_other)) std::erase_if(all, is_other);
  TableWriter writer(records, folder);
  for (const Recording& each : all) writer.add(each.configuration, dispatch_to_show(each));
  writer.finish();
}

}  // namespace kerf::capture
