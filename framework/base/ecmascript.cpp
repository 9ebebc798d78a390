#include "base/ecmascript.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

namespace kerf {
namespace {

std::string take_front(std::string_view& rest, std::size_t count) {
  std::string front(rest.substr(0, count));
  rest.remove_prefix(front.size());
  return front;
}

// After a backslash, a letter with no meaning in ECMAScript stands for itself.
std::string take_escape(std::string_view& rest) {
  const char letter = rest.size() > 1 ? rest[1] : '\\';
  std::string escape = take_front(rest, letter == 'x'   ? 4
                                        : letter == 'u' ? 6
                                        : letter == 'c' ? 3
                                                        : 2);
  if (letter == 'v') return "\\x0b";
  if (letter == '0') return "\\x00";
  const bool is_itself = std::isalpha(static_cast<unsigned char>(letter)) != 0 &&
                         std::string_view("bBcdDfnrsStuwWx").find(letter) == rest.npos;
  return is_itself ? std::string(1, letter) : escape;
}

std::string take_class(std::string_view& rest) {
  std::string out = take_front(rest, 1);
  while (!rest.empty() && !rest.starts_with(']')) {
    if (rest.starts_with('\\')) {
      out += take_escape(rest);
    } else if (rest.starts_with("[:") && rest.find(":]") != rest.npos) {
      const std::string name = take_front(rest, rest.find(":]") + 2);
      out +=
          name == "[:d:]" || name == "[:s:]" || name == "[:w:]" ? std::string{'\\', name[2]} : name;
    } else {
      // PCRE2 would take [:=:] for a named class in the wrong place.
      if (out == "[" && std::string_view(":.=").find(rest.front()) != rest.npos) out += '\\';
      out += take_front(rest, 1);
    }
  }
  return out + take_front(rest, 1);
}

// With the ? that makes it lazy.
std::string take_repeat(std::string_view& rest) {
  const std::size_t end = rest.starts_with('{') ? rest.find_first_not_of("0123456789,", 1) : 0;
  const std::size_t size = end != rest.npos && rest[end] == '}' ? end + 1 : 1;
  return take_front(rest, size + (rest.substr(size).starts_with('?') ? 1 : 0));
}

}  // namespace

std::string in_pcre_syntax(std::string_view pattern) {
  std::string out;
  std::vector<std::size_t> open_groups;
  std::size_t atom = 0;  // where the last one starts
  bool is_repeated = false;
  while (!pattern.empty()) {
    const char letter = pattern.front();
    if (std::string_view("*+?{").find(letter) != pattern.npos) {
      // In c++ the second + repeats the first, where PCRE2 would forbid backtracking.
      if (is_repeated) out.insert(atom, "(?:").append(")");
      is_repeated = !out.ends_with('(') || out.size() - atom > 1;
      out += take_repeat(pattern);
      continue;
    }
    is_repeated = false;
    atom = out.size();
    if (letter == '(') open_groups.push_back(atom);
    if (letter == ')' && !open_groups.empty()) {
      atom = open_groups.back();
      open_groups.pop_back();
    }
    out += letter == '\\'  ? take_escape(pattern)
           : letter == '[' ? take_class(pattern)
                           : take_front(pattern, 1);
  }
  return out;
}

}  // namespace kerf
