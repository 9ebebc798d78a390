#include "worker/compile/preprocessor.hpp"

#include <fmt/core.h>

#include <set>

#include "base/quantity.hpp"
#include "predefined.h.hpp"
#include "worker/compile/device_macros.hpp"
#include "worker/compile/expression.hpp"
#include "worker/compile/headers.hpp"
#include "worker/compile/options.hpp"

namespace kerf::compile {
namespace {

constexpr std::size_t most_bytes = std::size_t{32} << 20;

// CUDA C++ is read here only for its outline. NVRTC has its own preprocessor, and the headers.
constexpr std::string_view cuda_macros =
    "#define __CUDACC__ 1\n#define __CUDACC_RTC__ 1\n#define __CUDA_ARCH__ 900\n"
    "#define __cplusplus 201703L\n#define KERF_CUDA 1\n";

struct Conditional {
  Token start;
  bool live = false;     // the present branch is read
  bool settled = false;  // no later branch is
};

struct OpenFile {
  SourceFile file;
  std::vector<Line> lines;
  std::size_t next = 0;
  std::vector<Conditional> conditionals;
  std::shared_ptr<const std::string> name;  // this and the shift are what #line has set
  std::size_t shift = 0;                    // modulo 2^64

  bool live() const { return conditionals.empty() || conditionals.back().live; }
};

class Preprocessor {
 public:
  explicit Preprocessor(const ProgramSource& source)
      : headers_(source), is_cuda_(source.language == Language::cuda) {
    open({source.name, source.text});
    open({"build options", macro_directives(read_options(source.options))});
    open({"kerf", std::string(is_cuda_ ? cuda_macros : embedded::predefined_h)});
  }

  Tokens run() {
    Tokens tokens = macros_.expand([this] { return next(); });
    Tokens done;
    done.reserve(tokens.size());
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].is("_Pragma") && at + 3 < tokens.size()) {
        done.push_back(pragma(tokens[at], tokens_at(tokens[at], unquoted(tokens[at + 2].text))));
        at += 3;
      } else {
        done.push_back(std::move(tokens[at]));
      }
    }
    return done;
  }

 private:
  void open(SourceFile file) {
    bytes_ += file.text.size();
    OpenFile opened{.lines = read_lines(file.text, file.name),
                    .name = std::make_shared<const std::string>(file.name)};
    opened.file = std::move(file);
    files_.push_back(std::move(opened));
  }

  std::optional<Token> next() {
    while (taken_ == ready_.size()) {
      if (files_.empty()) return std::nullopt;
      ready_.clear();
      taken_ = 0;
      read_line();
    }
    return std::move(ready_[taken_++]);
  }

  void read_line() {
    OpenFile& file = files_.back();
    if (file.next == file.lines.size()) {
      if (!file.conditionals.empty()) mistake(file.conditionals.back().start, "#endif is missing");
      files_.pop_back();
      return;
    }
    Line line = std::move(file.lines[file.next++]);
    for (Token& token : line.tokens) {
      token.file = file.name;
      token.line += file.shift;
    }
    if (is_among(line.directive(), "if ifdef ifndef elif else endif")) {
      branch(line, file);
    } else if (file.live() && !line.directive().empty()) {
      obey(line);
    } else if (file.live() && !line.tokens[0].is("#")) {
      ready_ = std::move(line.tokens);
    }
  }

  void branch(const Line& line, OpenFile& file) {
    const std::string_view name = line.directive();
    if (name.starts_with("if")) {
      file.conditionals.push_back({.start = line.tokens[0], .settled = !file.live()});
    } else if (file.conditionals.empty()) {
      mistake(line.tokens[0], fmt::format("#{} has no #if", name));
    }
    if (name == "endif") {
      file.conditionals.pop_back();
      return;
    }
    Conditional& conditional = file.conditionals.back();
    conditional.live = !conditional.settled && is_taken(line);
    conditional.settled = conditional.settled || conditional.live;
  }

  bool is_taken(const Line& line) {
    const std::string_view name = line.directive();
    if (name == "else") return true;
    if (name.ends_with("def"))
      return macros_.is_defined(operands(line)[0].text) == (name == "ifdef");
    const Tokens tokens = macros_.expand_condition(operands(line));
    Tokens condition;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const Token& word = tokens[at];
      if (!word.is("defined") && !is_query(word.text)) {
        if (word.text.starts_with("__has_")) not_portable(word, word.text);
        condition.push_back(word);
        continue;
      }
      const bool bracketed = has_at(tokens, at + 1, "(");
      const std::size_t first = at + (bracketed ? 2 : 1);
      at = bracketed ? closing(tokens, at + 1) : first;
      const std::size_t end = bracketed ? at : at + 1;
      if (at >= tokens.size() || first == end)
        mistake(word, fmt::format("'{}' needs a name", word.text));
      const bool yes = answer(word, std::span(tokens).subspan(first, end - first));
      condition.push_back(tokens_at(word, yes ? "1" : "0").front());
    }
    return holds(condition, line.tokens[0]);
  }

  bool answer(const Token& question, Span operand) const {
    if (question.is("defined")) return macros_.is_defined(operand[0].text);
    if (!question.is("__has_include"))
      return macros_.is_defined(query_macro(question.text, operand[0].text));
    const auto name = included_name(operand);
    return name && headers_.find(*name, files_.back().file);
  }

  static Span operands(const Line& line) {
    if (line.operands().empty()) {
      mistake(line.tokens[0], fmt::format("nothing follows #{}", line.directive()));
    }
    return line.operands();
  }

  void obey(const Line& line) {
    const std::string_view name = line.directive();
    if (name == "define") {
      macros_.define(operands(line));
    } else if (name == "undef") {
      macros_.undefine(operands(line)[0].text);
    } else if (name == "include") {
      include(line);
    } else if (name == "line") {
      renumber(macros_.expand(operands(line)), line);
    } else if (line.tokens[1].kind == TokenKind::number) {
      renumber(std::span(line.tokens).subspan(1), line);
    } else if (name == "pragma" && spelled(line.operands()) == "once") {
      once_.insert(files_.back().file.name);
    } else if (name == "pragma") {
      ready_ = {pragma(line.tokens[0], line.operands())};
    } else if (name == "error") {
      mistake(line.tokens[0], spelled(line.tokens));
    } else if (name != "warning") {
      mistake(line.tokens[0], fmt::format("#{} is no directive", name));
    }
  }

  Token pragma(const Token& where, Span words) {
    const bool counts = !words.empty() && words[0].is("unroll");
    const std::string text =
        counts ? "unroll " + spelled(macros_.expand(words.subspan(1))) : spelled(words);
    return {TokenKind::pragma, text, true, where.file, where.line};
  }

  void include(const Line& line) {
    const Token& where = line.tokens[0];
    auto name = included_name(operands(line));
    if (!name) name = included_name(macros_.expand(operands(line)));
    if (!name) mistake(where, "#include takes \"name\" or <name>");
    std::optional<SourceFile> header = headers_.find(*name, files_.back().file);
    if (!header && is_cuda_) return;
    if (!header) mistake(where, fmt::format("cannot find the header '{}'", *name));
    if (files_.size() > deepest_headers || bytes_ > most_bytes) {
      mistake(where,
              fmt::format("headers nest over {} deep or come to over {}; is a guard missing?",
                          deepest_headers, format_bytes(most_bytes)));
    }
    if (!once_.contains(header->name)) open(std::move(*header));
  }

  void renumber(Span words, const Line& line) {
    const auto number = words.empty() ? std::nullopt : parse_number<std::size_t>(words[0].text);
    if (!number) mistake(line.tokens[0], "#line takes a number");
    OpenFile& file = files_.back();
    file.shift = *number - (line.last + 1);
    if (words.size() > 1) file.name = std::make_shared<const std::string>(unquoted(words[1].text));
  }

  Headers headers_;
  bool is_cuda_;
  Macros macros_;
  std::vector<OpenFile> files_;
  std::set<std::string> once_;
  Tokens ready_;
  std::size_t taken_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

Tokens preprocess(const ProgramSource& source) { return Preprocessor(source).run(); }

}  // namespace kerf::compile
