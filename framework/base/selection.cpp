#include "base/selection.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/add_absent.hpp"
#include "base/compared_cases.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/program_cases.hpp"
#include "base/quantity.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

class Pattern {
 public:
  Pattern(std::string text, std::uint32_t options) : text_(std::move(text)) {
    constexpr std::size_t longest = 8 * limits::name_bytes;
    if (text_.size() > longest) throw Error("a pattern is above the limit of {} bytes", longest);
    int cause = 0;
    PCRE2_SIZE offset = 0;
    code_.reset(pcre2_compile(bytes_of(text_), text_.size(), options, &cause, &offset, nullptr),
                pcre2_code_free);
    if (!code_) {
      std::array<PCRE2_UCHAR, 256> reason{};
      pcre2_get_error_message(cause, reason.data(), reason.size());
      throw Error("'{}' is not a regular expression: {}", text_,
                  reinterpret_cast<const char*>(reason.data()));
    }
    pcre2_set_match_limit(limit_.get(), limits::regex_steps);
  }

  bool has_group() const {
    std::uint32_t groups = 0;
    pcre2_pattern_info(code_.get(), PCRE2_INFO_CAPTURECOUNT, &groups);
    return groups > 0;
  }

  // Where the next match and its first group begin and end; empty if there is none.
  std::vector<std::size_t> find(const std::string& subject, std::size_t from) const {
    if (from > subject.size()) return {};
    const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
        pcre2_match_data_create(2, nullptr), pcre2_match_data_free);
    const int found = pcre2_match(code_.get(), bytes_of(subject), subject.size(), from, 0,
                                  match.get(), limit_.get());
    if (found == PCRE2_ERROR_NOMATCH) return {};
    const PCRE2_SIZE* places = pcre2_get_ovector_pointer(match.get());
    if (found == 1) return {places[0], places[1], PCRE2_UNSET, PCRE2_UNSET};
    if (found >= 0) return {places, places + 4};
    throw Error(
        "the pattern '{}' takes too long on '{}'; avoid a repeat inside a repeat, as in (a+)+",
        text_, shortened(subject, limits::name_bytes));
  }

 private:
  static PCRE2_SPTR bytes_of(const std::string& text) {
    return reinterpret_cast<PCRE2_SPTR>(text.c_str());
  }

  std::string text_;
  std::shared_ptr<pcre2_code> code_;
  std::shared_ptr<pcre2_match_context> limit_{pcre2_match_context_create(nullptr),
                                              pcre2_match_context_free};
};

}  // namespace

Shard parse_shard(std::string_view text) {
  const auto pieces = split(text, '/');
  if (pieces.size() == 2) {
    const auto number = parse_number<int>(pieces[0]);
    const auto count = parse_number<int>(pieces[1]);
    if (number && count && *number >= 1 && *number <= *count) return {*number, *count};
  }
  throw Error("'{}' is not of the form K/N with K from 1 to N", text);
}

std::string to_string(const Shard& shard) {
  return fmt::format("{}/{}", shard.number, shard.count);
}

bool wants_backend(const Selection& selection, const std::string& backend) {
  const auto& wanted = selection.backends;
  return wanted.empty() || std::find(wanted.begin(), wanted.end(), backend) != wanted.end();
}

std::vector<std::string> winning_cases(const Selection& selection) {
  std::vector<std::string> names;
  for (const ChosenCase& winner : selection.winners) add_absent(names, {winner.name});
  return names;
}

std::vector<Param> to_options(const Selection& selection) {
  std::vector<Param> options;
  for (const auto& source : selection.sources) options.push_back({"source", source});
  if (!selection.filter.empty()) options.push_back({"filter", selection.filter});
  for (const auto& device : selection.devices) options.push_back({"device", device});
  for (const auto& tag : selection.tags) options.push_back({"tag", tag});
  for (const auto& param : selection.params) options.push_back({"param", to_string(param)});
  for (const auto& backend : selection.backends) options.push_back({"backend", backend});
  if (selection.cache != CacheMode::both) options.push_back({"cache", to_string(selection.cache)});
  if (selection.sustained) options.push_back({"sustained", ""});
  if (selection.large) options.push_back({"large", ""});
  if (selection.shard.count > 1) options.push_back({"shard", to_string(selection.shard)});
  for (const ChosenCase& winner : selection.winners)
    options.insert(options.end(), {{"winner", winner.name}, {"on", winner.device}});
  return options;
}

Selection from_options(const std::vector<Param>& options) {
  Selection selection;
  for (const auto& [name, value] : options) {
    if (name == "source") selection.sources.push_back(value);
    if (name == "filter") selection.filter = value;
    if (name == "device") selection.devices.push_back(value);
    if (name == "tag") selection.tags.push_back(value);
    if (name == "param") selection.params.push_back(parse_override(value));
    if (name == "backend") selection.backends.push_back(value);
    if (name == "cache") selection.cache = parse_enum<CacheMode>(value);
    if (name == "sustained") selection.sustained = true;
    if (name == "large") selection.large = true;
    if (name == "shard") selection.shard = parse_shard(value);
    if (name == "winner") selection.winners.push_back({value});
    if (name == "on" && !selection.winners.empty()) selection.winners.back().device = value;
  }
  return selection;
}

NameFilter compile_filter(const std::string& pattern) {
  if (pattern.empty()) return [](const std::string&) { return true; };
  return [compiled = Pattern(pattern, PCRE2_DOLLAR_ENDONLY)](const std::string& name) {
    return !compiled.find(name, 0).empty();
  };
}

std::vector<std::string> first_groups(const std::string& pattern, const std::string& text) {
  const Pattern compiled(pattern, PCRE2_MULTILINE);
  if (!compiled.has_group()) throw Error("'{}' needs a group, in ( ), around the number", pattern);
  std::vector<std::string> groups;
  for (auto found = compiled.find(text, 0); !found.empty();
       found = compiled.find(text, std::max(found[1], found[0] + 1))) {
    if (found[2] != PCRE2_UNSET) groups.push_back(text.substr(found[2], found[3] - found[2]));
  }
  return groups;
}

std::string exact_pattern(std::string_view name) {
  std::string pattern = "^";
  for (const char letter : name) {
    if (static_cast<unsigned char>(letter) < 0x20 || letter == 0x7f) {
      pattern += printable({&letter, 1});
      continue;
    }
    if (std::string_view(R"(\^$.|?*+()[]{})").find(letter) != std::string_view::npos) {
      pattern += '\\';
    }
    pattern += letter;
  }
  return pattern + "$";
}

Selector::Selector(Selection selection)
    : selection_(std::move(selection)), filter_(compile_filter(selection_.filter)) {}

bool Selector::wants(const Case& definition) const {
  if (selection_.cache == (is_cold(definition) ? CacheMode::warm : CacheMode::cold)) return false;
  for (const ParamOverride& change : selection_.params) {
    const Param* param = find_param(definition.params, change.name);
    if (param != nullptr &&
        std::count(change.values.begin(), change.values.end(), param->value) == 0) {
      return false;
    }
  }
  const auto& winners = selection_.winners;
  if (!winners.empty() &&
      std::ranges::count(winners, registered_name(definition), &ChosenCase::name) == 0)
    return false;
  const auto& tags = selection_.tags;
  const auto is_on_case = [&](const std::string& tag) { return has_tag(definition, tag); };
  return (tags.empty() || std::ranges::any_of(tags, is_on_case)) && filter_(definition.name);
}

bool Selector::may_want_parts(const Case& whole) const {
  Selection unfiltered = selection_;
  unfiltered.filter.clear();
  return Selector(unfiltered).wants(whole);
}

bool Selector::names_parts(const Case& whole) const {
  std::string start = exact_pattern(stem_of(whole) + "/");
  start = start.substr(1, start.size() - 2);
  return selection_.filter.find(start) != std::string::npos && may_want_parts(whole);
}

bool Selector::wants(const Device& device) const {
  if (!wants_backend(selection_, device.id.backend)) return false;
  const auto& texts = selection_.devices;
  return texts.empty() ||
         std::ranges::any_of(texts, [&](const auto& text) { return matches(device, text); });
}

bool Selector::in_shard(const Case& definition) const {
  const Shard& shard = selection_.shard;
  const std::string name = whole_of(definition).value_or(without_function(definition).name);
  return static_cast<int>(stable_hash(name) % shard.count) + 1 == shard.number;
}

bool Selector::too_large(const Case& definition, const Device& device) const {
  return device.type == DeviceType::cpu && !selection_.large && has_tag(definition, large_tag);
}

bool Selector::is_for(const Case& definition, const Device& device) const {
  const auto& winners = selection_.winners;
  return winners.empty() || std::ranges::count(winners, ChosenCase{registered_name(definition),
                                                                   device_name(device.id)}) > 0;
}

bool Selector::covers(const Case& definition, const Device& device) const {
  return wants(device) && in_shard(definition) && !too_large(definition, device) &&
         wants(definition) && is_for(definition, device) &&
         is_sustained(definition) == selection_.sustained;
}

}  // namespace kerf
