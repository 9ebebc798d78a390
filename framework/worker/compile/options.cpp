#include "worker/compile/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "worker/compile/tokens.hpp"

namespace kerf::compile {
namespace {

// These permit what NVRTC need not do, or change only messages.
constexpr std::string_view harmless =
    "-cl-mad-enable -cl-no-signed-zeros -cl-finite-math-only -cl-unsafe-math-optimizations "
    "-cl-strict-aliasing -cl-kernel-arg-info -cl-uniform-work-group-size -cl-opt-disable "
    "-cl-fp32-correctly-rounded-divide-sqrt -cl-no-subgroup-ifp -cl-nv-verbose -cl-nv-opt-level "
    "-cl-std -w -Werror -g";

constexpr std::string_view target_options = "-arch --gpu-architecture";

std::vector<std::string> words_of(const std::string& text) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "\\\"") == 0) {
      words.back() += text[++at];
    } else if (text[at] == '"') {
      quoted = !quoted;
    } else if (quoted || std::isspace(static_cast<unsigned char>(text[at])) == 0) {
      words.back() += text[at];
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace

Options read_options(const std::string& text) {
  Options options;
  const std::vector<std::string> words = words_of(text);
  for (std::size_t at = 0; at < words.size(); ++at) {
    std::string word = words[at];
    if (is_among(word, "-D -U -I") && at + 1 < words.size()) word += words[++at];
    if (is_among(word, target_options) && at + 1 < words.size()) word += "=" + words[++at];
    if (word.starts_with("-I")) {
      options.folders.emplace_back(word.substr(2));
    } else {
      (is_among(word.substr(0, 2), "-D -U") ? options.macros : options.others).push_back(word);
    }
  }
  options.folders.emplace_back(".");
  return options;
}

std::string without_folders(const std::string& text) {
  const Options options = read_options(text);
  if (options.folders.size() == 1) return text;
  std::string rest;
  for (const auto& words : {options.others, options.macros}) {
    for (const std::string& word : words) {
      const std::size_t value = word.find('=') + 1;
      const std::string escaped = replaced(word.substr(value), "\"", "\\\"");
      rest += fmt::format("{0}{1}{2}{3}{2}", rest.empty() ? "" : " ", word.substr(0, value),
                          escaped.find(' ') == absent ? "" : "\"", escaped);
    }
  }
  return rest;
}

std::string macro_directives(const Options& options) {
  std::string text;
  for (const std::string& word : options.others) {
    if (word == "-cl-fast-relaxed-math") text += "#define __FAST_RELAXED_MATH__ 1\n";
  }
  for (const std::string& word : options.macros) {
    const std::size_t equals = std::min(word.find('='), word.size());
    const std::string name = word.substr(2, equals - 2);
    const std::string value = equals < word.size() ? word.substr(equals + 1) : "1";
    text += word[1] == 'U' ? fmt::format("#undef {}\n", name)
                           : fmt::format("#define {} {}\n", name, value);
  }
  return text;
}

std::string nvrtc_target(const Options& options) {
  std::string target;
  for (const std::string& word : options.others) {
    const std::size_t equals = word.find('=');
    if (is_among(word.substr(0, equals), target_options)) target = word.substr(equals + 1);
  }
  return target;
}

std::vector<std::string> nvrtc_options(const Options& options, Language language) {
  std::vector<std::string> words;
  for (const std::string& word : options.others) {
    const std::string name = word.substr(0, word.find('='));
    if (name == "-cl-fast-relaxed-math") {
      words.emplace_back("--use_fast_math");
    } else if (name == "-cl-denorms-are-zero") {
      words.emplace_back("--ftz=true");
    } else if (name == "-cl-nv-maxrregcount") {
      words.push_back("--maxrregcount" + word.substr(name.size()));
    } else if (is_among(name, harmless) || is_among(name, target_options)) {
      continue;
    } else if (language == Language::opencl) {
      not_portable("the build option " + word);
    } else if (!word.starts_with("-cl-")) {
      words.push_back(word);
    }
  }
  return words;
}

}  // namespace kerf::compile
