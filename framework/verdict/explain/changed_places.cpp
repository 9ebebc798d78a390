#include "verdict/explain/changed_places.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "base/suite_path.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "worker/compile/declarations.hpp"

namespace kerf {
namespace {

using compile::Token;
using compile::Tokens;
using Names = std::set<std::string>;

struct ReadSource {
  struct Part {  // a function or a macro
    std::string name;
    std::size_t first_line;
    std::size_t last_line;
  };
  Tokens tokens;
  std::vector<Part> parts;

  // Those that stand in a used part, or in none.
  Tokens live_tokens(const Names& used) const {
    std::set<std::size_t> dead;
    for (const bool is_used : {false, true}) {
      for (const Part& part : parts) {
        if (used.contains(part.name) != is_used) continue;
        for (std::size_t line = part.first_line; line <= part.last_line; ++line) {
          if (is_used) dead.erase(line);
          if (!is_used) dead.insert(line);
        }
      }
    }
    Tokens live = tokens;
    std::erase_if(live, [&](const Token& token) { return dead.contains(token.line); });
    return live;
  }
};

ReadSource read_source(const EmbeddedHeader& file) {
  ReadSource source;
  if (is_python_path(file.name) || is_suite_path(file.name)) {  // a whole line is one token
    std::size_t number = 0;
    for (const std::string& line : split(file.text, '\n')) {
      ++number;
      if (const std::string text = trimmed(line); !text.empty() && text[0] != '#')
        source.tokens.push_back({.text = line, .line = number});
    }
    return source;
  }
  Tokens code;
  for (const compile::Line& line : compile::read_lines(file.text, file.name)) {
    source.tokens.insert(source.tokens.end(), line.tokens.begin(), line.tokens.end());
    if (line.directive().empty()) code.insert(code.end(), line.tokens.begin(), line.tokens.end());
    if (line.directive() == "define" && !line.operands().empty())
      source.parts.push_back({line.operands()[0].text, line.first, line.last});
  }
  const Language language = is_cuda_path(file.name) ? Language::cuda : Language::opencl;
  for (const compile::Definition& each : compile::definitions_in(code, language)) {
    if (!each.body.empty() && !each.names.empty())
      source.parts.push_back({each.names[0], each.tokens.front().line, each.tokens.back().line});
  }
  return source;
}

// All of them if no kernel is found, or if tokens are pasted into names.
Names used_parts(const std::vector<ReadSource>& sources, const std::vector<std::string>& kernels) {
  Names all;
  for (const ReadSource& source : sources) {
    for (const ReadSource::Part& part : source.parts) all.insert(part.name);
  }
  Names used;
  for (const std::string& kernel : kernels) {
    for (const Token& word : read_source({"", kernel}).tokens) {
      if (all.contains(word.text)) used.insert(word.text);
    }
  }
  for (std::size_t known = 0; known < used.size();) {
    known = used.size();
    for (const ReadSource& source : sources) {
      for (const Token& token : source.live_tokens(used)) used.insert(token.text);
    }
  }
  return used.empty() || used.contains("##") ? all : used;
}

}  // namespace

std::vector<std::string> changed_places(const std::vector<FileVersions>& files,
                                        const std::vector<std::string>& kernels) {
  std::vector<ReadSource> sources;
  for (const auto& [before, after] : files)
    sources.insert(sources.end(), {read_source(before), read_source(after)});
  const Names used = used_parts(sources, kernels);
  std::vector<std::string> places;
  for (std::size_t at = 0; at < files.size(); ++at) {
    const Tokens before = sources[2 * at].live_tokens(used);
    const Tokens after = sources[2 * at + 1].live_tokens(used);
    const auto is_same = [](const Token& one, const Token& other) {
      return one.text == other.text;
    };
    const auto [old, fresh] = std::ranges::mismatch(before, after, is_same);
    if (old == before.end() && fresh == after.end()) continue;
    const std::string name = printable(
        Path((after.empty() ? files[at].before : files[at].after).name).filename().string());
    if (fresh == after.end()) {
      places.push_back(name);
      continue;
    }
    const auto end = std::mismatch(after.rbegin(), std::reverse_iterator(fresh), before.rbegin(),
                                   std::reverse_iterator(old), is_same)
                         .first;
    const std::size_t last = end.base() == fresh ? fresh->line : end->line;
    places.push_back(last == fresh->line
                         ? fmt::format("{}, line {}", name, last)
                         : fmt::format("{}, lines {} to {}", name, fresh->line, last));
  }
  return places;
}

}  // namespace kerf
