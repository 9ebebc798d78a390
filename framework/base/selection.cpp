#include "base/selection.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/add_absent.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"

namespace kerf {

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
  constexpr std::size_t longest = 8 * limits::name_bytes;
  if (pattern.empty()) return [](const std::string&) { return true; };
  if (pattern.size() > longest) throw Error("a pattern is above the limit of {} bytes", longest);
  const auto bytes = [](const std::string& text) {
    return reinterpret_cast<PCRE2_SPTR>(text.c_str());
  };
  int cause = 0;
  PCRE2_SIZE offset = 0;
  const std::shared_ptr<pcre2_code> code(
      pcre2_compile(bytes(pattern), pattern.size(), PCRE2_DOLLAR_ENDONLY, &cause, &offset, nullptr),
      pcre2_code_free);
  if (!code) {
    std::array<PCRE2_UCHAR, 256> reason{};
    pcre2_get_error_message(cause, reason.data(), reason.size());
    throw Error("'{}' is not a regular expression: {}", pattern,
                reinterpret_cast<const char*>(reason.data()));
  }
  const std::shared_ptr<pcre2_match_context> limit(pcre2_match_context_create(nullptr),
                                                   pcre2_match_context_free);
  pcre2_set_match_limit(limit.get(), limits::regex_steps);
  return [=](const std::string& name) {
    const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
        pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
    const int found =
        pcre2_match(code.get(), bytes(name), name.size(), 0, 0, match.get(), limit.get());
    if (found >= PCRE2_ERROR_NOMATCH) return found >= 0;
    throw Error(
        "the pattern '{}' takes too long on '{}'; avoid a repeat inside a repeat, as in (a+)+",
        pattern, name);
  };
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

bool Selector::wants(const Device& device) const {
  if (!wants_backend(selection_, device.id.backend)) return false;
  const auto& texts = selection_.devices;
  return texts.empty() ||
         std::ranges::any_of(texts, [&](const auto& text) { return matches(device, text); });
}

bool Selector::in_shard(const Case& definition) const {
  const Shard& shard = selection_.shard;
  return static_cast<int>(stable_hash(definition.name) % shard.count) + 1 == shard.number;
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
