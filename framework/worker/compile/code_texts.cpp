#include "worker/compile/code_texts.hpp"

#include <set>

#include "base/run.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

std::vector<std::string> source_keys(const Context& context) {
  std::vector<std::string> keys = split(value_in(context, "source_hash"), ' ');
  for (std::string& key : keys) key.insert(0, "source ");
  return keys;
}

// The kernels' names tell apart the instances of one template.
std::string assembly_key(const Device& device, const Context& context) {
  std::vector<std::string> parts{"assembly", device_name(device.id), device.driver_version};
  for (const char* key : {"compiler", "source_hash", "build_options", "instances"}) {
    parts.emplace_back(value_in(context, key));
  }
  return join(parts, "\n");
}

std::vector<std::string> all_keys(const Device& device, const Context& context) {
  std::vector<std::string> keys = source_keys(context);
  keys.push_back(assembly_key(device, context));
  return keys;
}

}  // namespace

CodeTexts CodeTexts::beside_builds(const Path& builds) {
  return CodeTexts(Environment{{"KERF_CACHE_DIR", builds / "texts"}});
}

void CodeTexts::keep(const std::string& key, const std::string& text) const {
  if (!text.empty() && cache_.load(key) != text) cache_.store(key, text);
}

void CodeTexts::keep_source(const std::string& hash, const Files& files) const {
  std::string all;
  for (const auto& [name, text] : files) {
    all.append(name).push_back('\0');
    all.append(text, 0, text.find('\0')).push_back('\0');
  }
  keep("source " + hash, all);
}

void CodeTexts::keep_assembly(const Device& device, const Context& context,
                              const std::string& text) const {
  keep(assembly_key(device, context), text);
}

std::optional<CodeTexts::Files> CodeTexts::sources(const Context& context) const {
  Files files;
  for (const std::string& key : source_keys(context)) {
    const auto all = cache_.load(key);
    if (!all) return std::nullopt;
    const std::vector<std::string> fields = split(*all, '\0');
    for (std::size_t at = 0; at + 1 < fields.size(); at += 2)
      files.push_back({fields[at], fields[at + 1]});
  }
  return files;
}

std::optional<std::string> CodeTexts::assembly(const Device& device, const Context& context) const {
  return cache_.load(assembly_key(device, context));
}

std::pair<std::vector<Path>, std::vector<Path>> CodeTexts::spare_and_needed(
    std::span<const Result> results) const {
  std::set<Path> used;
  for (const Result& result : results) {
    for (const std::string& key : all_keys(result.device, result.context))
      used.insert(cache_.file_of(key));
  }
  std::pair<std::vector<Path>, std::vector<Path>> sorted;
  for (const Path& file : cache_.files())
    (used.contains(file) ? sorted.second : sorted.first).push_back(file);
  return sorted;
}

void CodeTexts::copy_from(const CodeTexts& other, const Device& device,
                          const Context& context) const {
  for (const std::string& key : all_keys(device, context))
    keep(key, other.cache_.load(key).value_or(""));
}

void CodeTexts::copy_all_from(const CodeTexts& other) const {
  using std::filesystem::copy_options;
  std::error_code absent;
  std::filesystem::copy(other.cache_.folder(), cache_.folder(),
                        copy_options::recursive | copy_options::skip_existing, absent);
}

}  // namespace kerf
