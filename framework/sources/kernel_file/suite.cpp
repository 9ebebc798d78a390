#include "sources/kernel_file/suite.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "base/yaml/writing.hpp"
#include "base/yaml/yaml.hpp"
#include "sources/kernel_file/grid.hpp"
#include "sources/kernel_file/named_values.hpp"

namespace kerf {
namespace {

using Use = suite::Declared::Use;

class SuiteWriter {
 public:
  SuiteWriter(const ExecFlags& typed, const PathSpeller& spell_path)
      : spell_path_(spell_path),
        kernel_(find_kernel(typed, assumptions_)),
        flags_(with_given_scalars(with_known_names(typed, kernel_.signature), kernel_)) {
    for (const suite::Declared& each : kernel_.signature.parameters) {
      data_.push_back(find_data(each, kernel_, flags_));
    }
    grid_ = find_grid(kernel_, data_, flags_, assumptions_);
    name_sizes();
    if (!grid_.is_known)
      lack(grid_.sides.size() == 2 ? "--global WxH" : "--global WxHxD", "the grid");
  }

  ExecSuite write() {
    const std::string& name = kernel_.signature.name;
    std::string arguments = data_.empty() ? "[]" : "";
    for (const ExecData& each : data_) arguments += "\n        - " + flow_map(argument(each));
    if (!lacking_.empty()) {
      throw Error("{}: kerf cannot infer all that the kernel {} needs; add\n{}", flags_.file, name,
                  join(lacking_, "\n"));
    }
    if (guesses_shape_) assumptions_.push_back("--shape " + shell_word(join(grid_.shape, ",")));
    YamlEntries axes;
    for (const auto& [axis, values] : grid_.axes)
      axes.emplace_back(yaml::spelled(axis), yaml_list(values));
    const std::string kernel =
        yaml_map({{"name", yaml::spelled(kernel_.name)},
                  {"axes", flow_map(axes)},
                  {"where", flags_.conditions.empty() ? "" : yaml_list(flags_.conditions)},
                  {"definition", yaml_or_nothing(kernel_.definition)},
                  {"global_work_size", yaml_list(grid_.global)},
                  {"local_work_size", grid_.local.empty() ? "" : yaml_list(grid_.local)},
                  {"bytes", yaml_or_nothing(flags_.bytes)},
                  {"flops", yaml_or_nothing(flags_.flops)},
                  {"show", yaml_or_nothing(flags_.show)},
                  {"args", arguments}},
                 "\n      ");
    std::vector<std::string> folders;
    for (const std::string& folder : flags_.includes) folders.push_back(spell_path_(folder));
    const std::string prefix =
        flags_.prefix.empty() ? Path(flags_.file).stem().string() : flags_.prefix;
    const std::string suite =
        yaml_map({{"suite_name", yaml::spelled(prefix)},
                  {"kernel_file", yaml::spelled(spell_path_(flags_.file))},
                  {"include", folders.empty() ? "" : yaml_list(folders)},
                  {"timer", flow_map({{"prefix", prefix == name ? "" : yaml::spelled(prefix)}})},
                  {"pad", flags_.pad ? "true" : "false"},
                  {"kernels", "\n    - " + kernel}},
                 "\n  ");
    return {"- " + suite + "\n", assumptions_, kernel_.prints, guessed_, warnings_};
  }

 private:
  // The scalars that kerf infers are known only with the grid.
  void name_sizes() {
    ByParameter sizes;
    for (const ExecData& each : data_) {
      const std::string& name = each.declared.name;
      if (!flags_.values.contains(name) && !grid_.size_named(each).empty() &&
          std::ranges::count(grid_.axes, name, &ParamOverride::name) == 0)
        sizes[name] = grid_.size_named(each);
    }
    for (auto& entry : flags_.shapes) entry.second = with_values(entry.second, sizes);
    for (std::string& side : grid_.shape) side = with_values(side, sizes);
    for (std::string* text : {&flags_.bytes, &flags_.flops}) *text = with_values(*text, sizes);
  }

  void lack(const std::string& flag, const std::string& what) {
    lacking_.push_back(fmt::format("{:<24} for {}", flag, what));
  }

  YamlEntries argument(const ExecData& data) {
    const suite::Declared& declared = data.declared;
    const std::string& name = declared.name;
    YamlEntries entries{{"name", yaml::spelled(name)}, {"type", yaml::spelled(data.type())}};
    if (declared.kind == ArgumentKind::sampler) {
      for (const std::string& word : listed_in(given_for(flags_.values, name))) {
        const bool is_switch = word == "linear" || word == "normalized";
        entries.emplace_back(is_switch ? word : "edge", is_switch ? "true" : yaml::spelled(word));
      }
      return entries;
    }
    if (data.element.empty()) lack(fmt::format("--type {}=TYPE", name), declared.spelled);
    const std::string expected = content(given_for(flags_.expected, name), data);
    const std::string tolerance = flow_map({{"relative", yaml_or_nothing(flags_.relative)},
                                            {"absolute", yaml_or_nothing(flags_.absolute)}});
    const bool is_checked = !expected.empty() || (flags_.expected.empty() && data.is_array());
    entries.insert(entries.end(), {{"dtype", data.dtype},
                                   {"channels", data.channels},
                                   {"normalized", data.normalized ? "true" : ""},
                                   {"shape", shape(data)},
                                   {"value", value(data)},
                                   {"reset", reset(data)},
                                   {"expect", expected},
                                   {"tolerance", is_checked ? tolerance : ""},
                                   {"save", yaml_or_nothing(given_for(flags_.saved, name))}});
    return entries;
  }

  std::string shape(const ExecData& data) {
    const suite::Declared& declared = data.declared;
    if (declared.kind == ArgumentKind::value) return {};
    if (flags_.shapes.contains(declared.name))
      return yaml_list(shape_in(flags_.shapes.at(declared.name)));
    if (declared.kind == ArgumentKind::local) {
      const auto may_be_auto = [](const std::string& text) {
        return text.find("auto") != std::string::npos;
      };
      if (grid_.local.empty() || std::ranges::any_of(flags_.locals, may_be_auto)) {
        lack("--local SIZE", declared.spelled);
      }
      std::vector<std::string> sides = grid_.local;
      // A template declares its shared memory as bytes, and casts it to a type of up to eight.
      if (kernel_.name.ends_with('>') && declared.type && declared.type->bytes() == 1)
        sides.emplace_back("8");
      assumptions_.push_back("--shape " + shell_word(declared.name + "=" + join(sides, ",")));
      return guess(declared, sides, true);
    }
    const bool has_file = file_in(given_for(flags_.values, declared.name)) ||
                          file_in(given_for(flags_.expected, declared.name));
    if (has_file) return {};
    if (flags_.shapes.contains("")) return yaml_list(grid_.shape);
    guesses_shape_ = true;
    return guess(declared, grid_.shape, grid_.shape == grid_.global);
  }

  // `is_tight` if the shape has just an element for each work-item.
  std::string guess(const suite::Declared& declared, const std::vector<std::string>& shape,
                    bool is_tight) {
    guessed_.push_back(declared.name + "=" + join(shape, ","));
    if (is_tight && declared.overshoot > 0 && shape.size() == 1 && grid_.sides.size() == 1) {
      warnings_.push_back(
          fmt::format("'{}' is indexed by a work-item's id + {}, which is past the end of its "
                      "guessed size; add --shape {}",
                      declared.name, declared.overshoot,
                      shell_word(fmt::format("{}+{}", guessed_.back(), declared.overshoot))));
    }
    return yaml_list(shape);
  }

  std::string value(const ExecData& data) {
    const suite::Declared& declared = data.declared;
    if (flags_.values.contains(declared.name))
      return content(flags_.values.at(declared.name), data);
    if (declared.kind == ArgumentKind::value) {
      const std::string size = grid_.size_named(data);
      if (size.empty()) lack(fmt::format("--arg {}=VALUE", declared.name), declared.spelled);
      assumptions_.push_back("--arg " + shell_word(declared.name + "=" + size));
      return yaml_or_nothing(size);
    }
    if (declared.kind == ArgumentKind::local || declared.use == Use::store) return {};
    if (declared.use == Use::tally) return "0";
    // Small, as they may be used as indices.
    return content(data.is_integer ? fmt::format("random:0:min(100, {})", grid_.items()) : "random",
                   data);
  }

  std::string content(const std::string& text, const ExecData& data) const {
    if (const auto file = file_in(text))
      return flow_map({{"file", yaml::spelled(spell_path_(*file))}});
    if (text.substr(0, text.find_first_of(":(")) != "random") {
      const std::vector<std::string> values = listed_in(text);
      return values.size() > 1 ? yaml_list(values) : yaml_or_nothing(text);
    }
    std::vector<std::string> range = split(text.substr(std::min<std::size_t>(text.size(), 7)), ':');
    if (range.empty() && data.is_integer) range = {"0", "100"};
    if (!range.empty() && range.size() != 2)
      throw Error("'{}' is not of the form random:LOW:HIGH", text);
    const std::string seed = fmt::format("({}) * 1000 + {}", flags_.seed, &data - data_.data());
    return flow_map({{"method", "random"},
                     {"value", range.empty() ? "" : yaml_list(range)},
                     {"seed", flags_.seed.empty() ? "" : yaml::spelled(seed)}});
  }

  std::string reset(const ExecData& data) const {
    const suite::Declared& declared = data.declared;
    if (std::count(flags_.resets.begin(), flags_.resets.end(), declared.name) > 0) return "true";
    return data.is_array() && !declared.is_read_only ? "auto" : "";
  }

  const PathSpeller& spell_path_;
  std::vector<std::string> assumptions_;
  std::vector<std::string> lacking_;
  std::vector<std::string> guessed_;
  std::vector<std::string> warnings_;
  ExecKernel kernel_;
  ExecFlags flags_;
  std::vector<ExecData> data_;
  ExecGrid grid_;
  bool guesses_shape_ = false;
};

}  // namespace

ExecSuite write_suite(const ExecFlags& typed, const PathSpeller& spell_path) {
  return SuiteWriter(typed, spell_path).write();
}

}  // namespace kerf
