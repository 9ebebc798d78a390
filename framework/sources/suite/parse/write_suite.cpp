// Writes the suites that `kerf exec` and `kerf capture` make.
#include <yaml-cpp/emitter.h>

#include "sources/suite/parse/suite_file.hpp"

namespace kerf::suite {
namespace {

// Each `put` leaves out a key whose value is empty.
class SuiteWriter {
 public:
  explicit SuiteWriter(const PathSpeller& spell_path) : spell_path_(spell_path) {}

  std::string write(const Benchmark& benchmark) {
    const Step& step = benchmark.steps.front();
    out_ << YAML::BeginSeq << YAML::BeginMap;
    put("kernel_file", spell_path_(step.file));
    std::vector<Written> folders;
    for (const Path& folder : step.include) folders.push_back({spell_path_(folder)});
    put("include", folders);
    if (!benchmark.prefix.empty()) put_map("timer", [&] { put("prefix", benchmark.prefix); });
    out_ << "pad" << (benchmark.padding == Padding::asked);
    out_ << "kernels" << YAML::BeginSeq << YAML::BeginMap;
    put("name", step.kernel.text);
    put("suffix", benchmark.suffix);
    if (!benchmark.axes.empty()) put_map("axes", [&] { put_axes(benchmark.axes); });
    put("where", benchmark.where);
    put("definition", step.definition.text);
    put("global_work_size", step.global);
    put("local_work_size", step.local);
    put("bytes", benchmark.bytes.text);
    put("flops", benchmark.flops.text);
    put("show", benchmark.show.text);
    out_ << "args" << (benchmark.arguments.empty() ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
    for (const Argument& argument : benchmark.arguments) put_argument(argument);
    out_ << YAML::EndSeq << YAML::EndMap << YAML::EndSeq << YAML::EndMap << YAML::EndSeq;
    return std::string(out_.c_str()) + '\n';
  }

 private:
  void put(const std::string& key, const std::string& text) {
    if (!text.empty()) out_ << key << text;
  }

  void put(const std::string& key, const std::vector<Written>& list) {
    if (list.empty()) return;
    out_ << key << YAML::Flow << YAML::BeginSeq;
    for (const Written& each : list) out_ << each.text;
    out_ << YAML::EndSeq;
  }

  void put_map(const char* key, const std::function<void()>& fill) {
    out_ << key << YAML::Flow << YAML::BeginMap;
    fill();
    out_ << YAML::EndMap;
  }

  void put_axes(const std::vector<Sweep>& axes) {
    for (const Sweep& sweep : axes) {
      std::vector<Written> values;
      for (const auto& row : sweep.rows) values.push_back({row.front()});
      put(sweep.names.front(), values);
    }
  }

  void put_content(const char* key, const Content& content) {
    if (content.method == Content::Method::file) {
      const std::string file = spell_path_(content.file.text);
      return file.ends_with(".npy") ? put(key, file) : put_map(key, [&] { put("file", file); });
    }
    if (content.method == Content::Method::index) return put(key, "index");
    if (content.method == Content::Method::constant)
      return content.values.size() == 1 ? put(key, content.values[0].text)
                                        : put(key, content.values);
    put_map(key, [&] {
      put("method", "random");
      put("value", content.values);
      put("seed", content.seed.text);
    });
  }

  void put_argument(const Argument& argument) {
    out_ << YAML::Flow << YAML::BeginMap;
    put("name", argument.name);
    put("type", argument.type.text);
    put("dtype", argument.dtype.text);
    put("channels", argument.channels.text);
    if (argument.edge != 0) put("edge", edge_names().at(argument.edge));
    if (argument.linear) put("linear", "true");
    if (argument.normalized) put("normalized", "true");
    put("view", argument.view);
    put("offset", argument.offset.text);
    put("shape", argument.shape);
    if (argument.value) put_content("value", *argument.value);
    if (argument.reset == Argument::Reset::always) put("reset", "true");
    if (argument.reset == Argument::Reset::if_needed) put("reset", "auto");
    if (argument.expect) put_content("expect", *argument.expect);
    if (!argument.relative.empty() || !argument.absolute.empty()) {
      put_map("tolerance", [&] {
        put("relative", argument.relative.text);
        put("absolute", argument.absolute.text);
        if (argument.equal_nan) put("equal_nan", "true");
      });
    }
    put("save", argument.save.text);
    out_ << YAML::EndMap;
  }

  const PathSpeller& spell_path_;
  YAML::Emitter out_;
};

}  // namespace

std::string write_suite(const Benchmark& benchmark, const PathSpeller& spell_path) {
  return SuiteWriter(spell_path).write(benchmark);
}

}  // namespace kerf::suite
