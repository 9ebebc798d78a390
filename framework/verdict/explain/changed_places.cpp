#include "verdict/explain/changed_places.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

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

// The entries of a suite's `kernels`, which are the least indented of those with a name.
std::vector<ReadSource::Part> kernel_entries(const Tokens& lines) {
  constexpr std::string_view mark = "- name:";
  const auto indent_of = [](const Token& line) { return line.text.find_first_not_of(' '); };
  std::size_t least = std::string::npos;
  for (const Token& line : lines) {
    if (line.text.find(mark) == indent_of(line)) least = std::min(least, indent_of(line));
  }
  std::vector<ReadSource::Part> parts;
  bool is_inside = false;
  for (const Token& line : lines) {
    if (indent_of(line) <= least)
      is_inside = indent_of(line) == least && line.text.find(mark) == least;
    if (is_inside && indent_of(line) == least) {
      const std::string name = trimmed(line.text.substr(least + mark.size()));
      parts.push_back({name.substr(0, name.find_first_of("/< #")), line.line});
    }
    if (is_inside) parts.back().last_line = line.line;
  }
  // A name that is quoted or computed could be any kernel's.
  std::erase_if(parts, [](const ReadSource::Part& part) {
    return part.name.find_first_of("{'\"") != std::string::npos;
  });
  return parts;
}

ReadSource read_source(const EmbeddedHeader& file) {
  ReadSource source;
  if (is_python_path(file.name) || is_suite_path(file.name)) {  // a whole line is one token
    std::size_t number = 0;
    for (const std::string& line : split(file.text, '\n')) {
      ++number;
      if (const std::string text = trimmed(line); !text.empty() && text[0] != '#')
        source.tokens.push_back({.text = line, .line = number});
    }
    if (is_suite_path(file.name)) source.parts = kernel_entries(source.tokens);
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

// Of each file as it was, and then as it is.
std::vector<Tokens> live_code(const std::vector<FileVersions>& files,
                              const std::vector<std::string>& kernels) {
  std::vector<ReadSource> sources;
  for (const auto& [before, after] : files)
    sources.insert(sources.end(), {read_source(before), read_source(after)});
  const Names used = used_parts(sources, kernels);
  std::vector<Tokens> live;
  live.reserve(sources.size());
  for (const ReadSource& source : sources) live.push_back(source.live_tokens(used));
  return live;
}

std::string live_hunks(const std::string& diff, const Tokens& before, const Tokens& after) {
  const auto has_line = [](const Tokens& tokens, std::size_t line) {
    return std::ranges::binary_search(tokens, line, {}, &Token::line);
  };
  std::string head;
  std::string kept;
  std::string hunk;
  bool is_live = false;
  std::size_t old = 0;
  std::size_t fresh = 0;
  for (const std::string& line : split(diff + "@@ -0 +0", '\n')) {
    if (line.starts_with("@@ -")) {
      if (std::exchange(is_live, false)) kept += hunk;
      hunk.clear();
      old = std::stoul(line.substr(line.find('-') + 1));
      fresh = std::stoul(line.substr(line.find('+') + 1));
    } else if (hunk.empty()) {
      head += line + '\n';
      continue;
    } else {
      is_live |= (line.starts_with('-') && has_line(before, old)) ||
                 (line.starts_with('+') && has_line(after, fresh));
      if (!line.starts_with('+')) ++old;
      if (!line.starts_with('-')) ++fresh;
    }
    hunk += line + '\n';
  }
  return kept.empty() ? "" : head + kept;
}

}  // namespace

std::vector<std::string> diffs_that_reach(std::vector<std::string> diffs,
                                          const std::vector<FileVersions>& files,
                                          const std::vector<std::string>& kernels) {
  const std::vector<Tokens> live = live_code(files, kernels);
  for (std::size_t at = 0; at < diffs.size(); ++at)
    diffs[at] = live_hunks(diffs[at], live[2 * at], live[2 * at + 1]);
  return diffs;
}

std::vector<std::string> changed_places(const std::vector<FileVersions>& files,
                                        const std::vector<std::string>& kernels) {
  const std::vector<Tokens> live = live_code(files, kernels);
  std::vector<std::string> places;
  for (std::size_t at = 0; at < files.size(); ++at) {
    const Tokens& before = live[2 * at];
    const Tokens& after = live[2 * at + 1];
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
