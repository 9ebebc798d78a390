#include "worker/compile/host_code.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "standard.cuh.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/preprocessor.hpp"

namespace kerf::compile {
namespace {

constexpr std::string_view standard_headers =
    "assert.h float.h inttypes.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h "
    "string.h time.h unistd.h sys/time.h algorithm cassert cfloat chrono cinttypes climits cmath "
    "cstddef cstdint cstdio cstdlib cstring ctime fstream iomanip iostream memory numeric random "
    "sstream stdexcept string vector cuda.h cuda_runtime.h cuda_runtime_api.h "
    "device_launch_parameters.h";

bool has_word(std::span<const Token> tokens, std::string_view words) {
  return std::ranges::any_of(tokens, [&](const Token& each) { return is_among(each.text, words); });
}

// Those of each function that no device code could call.
std::set<std::size_t> host_lines(const ProgramSource& source) {
  const Tokens tokens = preprocess(source);
  std::set<std::size_t> host;
  std::set<std::size_t> other;
  for (std::size_t start = 0, at = 0; at < tokens.size(); ++at) {
    const auto head = std::span(tokens).subspan(start, at - start);
    const bool opens_scope =
        tokens[at].is("{") && !has_word(head, "( =") && has_word(head, "namespace extern");
    const bool has_body = tokens[at].is("{") && has_word(head, "(") &&
                          !has_word(head, "struct class") && !tokens[at - 1].is("=");
    const bool ends = opens_scope || has_body || is_among(tokens[at].text, "; }") ||
                      tokens[at].kind == TokenKind::pragma;
    if (opens(tokens[at]) && !opens_scope) at = std::min(closing(tokens, at), tokens.size() - 1);
    if (!ends) continue;
    const bool is_host = has_body && !has_word(head, "__global__ __device__ constexpr");
    for (const Token& each : std::span(tokens).subspan(start, at + 1 - start)) {
      if (*each.file == source.name) (is_host ? host : other).insert(each.line);
    }
    start = at + 1;
  }
  std::erase_if(host, [&](std::size_t line) { return other.contains(line); });
  return host;
}

std::string blanked(const ProgramSource& source, const std::set<std::size_t>& host) {
  std::vector<std::string> lines = split(source.text, '\n');
  for (const Line& line : read_lines(source.text, source.name)) {
    const auto first = host.lower_bound(line.first);
    if (first == host.end() || *first > line.last || line.tokens[0].is("#")) continue;
    for (std::size_t number = line.first; number <= std::min(line.last, lines.size()); ++number)
      lines[number - 1].clear();
  }
  return join(lines, "\n");
}

}  // namespace

ProgramSource without_host_code(ProgramSource source) {
  const auto has = [&](const char* part) { return source.text.find(part) != absent; };
  try {
    if (has("<<<") || has("main(") || has("main ("))
      source.text = blanked(source, host_lines(source));
  } catch (const CaseError&) {  // NOLINT(bugprone-empty-catch): NVRTC will name the mistake
  }
  const std::vector<std::string> missing = find_inclusions(source).missing;
  for (const std::string& name : std::set(missing.begin(), missing.end())) {
    if (is_among(name, standard_headers))
      source.headers.push_back({name, std::string(embedded::standard_cuh)});
  }
  return source;
}

}  // namespace kerf::compile
