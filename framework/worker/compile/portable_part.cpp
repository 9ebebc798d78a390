// Tells from NVRTC's log whether translated OpenCL C has a mistake, or only is not portable.

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "worker/compile/declarations.hpp"
#include "worker/compile/translation.hpp"

namespace kerf::compile {
namespace {

// What OpenCL C, or a common extension of it, has and the prelude has not.
constexpr std::string_view other_names =
    "sampler_t event_t queue_t clk_event_t ndrange_t reserve_id_t pipe read_only write_only "
    "read_write __read_only __write_only __read_write generic get_work_dim wait_group_events "
    "read_pipe write_pipe enqueue_kernel enqueue_marker get_default_queue to_global to_local "
    "to_private get_fence shuffle shuffle2 mad_sat nan remquo lgamma_r rootn vec_step "
    "get_num_sub_groups get_max_sub_group_size get_enqueued_num_sub_groups dot_acc_sat bit_reverse "
    "kernel_exec __kernel_exec typeof __typeof__ _Generic _Alignas _Atomic";
constexpr std::string_view other_prefixes =
    "image1d_ image2d_ image3d_ read_image write_image get_image_ async_work_group_ work_group_ "
    "sub_group_ get_sub_group_ intel_ amd_ arm_ atomic_ memory_order memory_scope ATOMIC_ CLK_ "
    "get_pipe_ reserve_ commit_ ndrange_ get_kernel_ bitfield_ dot_4x8 __builtin_ __sync_ "
    "__atomic_ __opencl_";

struct Diagnostic {
  std::string place;  // "file:line", or empty
  std::string message;

  std::string text(std::string_view label) const {
    return fmt::format("{}{}{}{}", place, place.empty() ? "" : ": ", label, message);
  }
};

// Reads `file(line): error: message`, or `tool: error: message`.
std::optional<Diagnostic> read_error(const std::string& line) {
  if (line.starts_with(' ')) return std::nullopt;
  const std::size_t close = line.find("): ");
  const std::size_t open = line.rfind('(', close);
  if (close == absent || open == absent) {
    const bool is_error = line.find("error") != absent && !line.ends_with("\".");
    return is_error ? std::optional(Diagnostic{.message = line}) : std::nullopt;
  }
  const std::size_t colon = line.find(": ", close + 3);
  if (colon == absent || line.find("rror", close) > colon) return std::nullopt;
  return Diagnostic{line.substr(0, open) + ':' + line.substr(open + 1, close - open - 1),
                    line.substr(colon + 2)};
}

// An error inside one of the prelude's templates belongs to the line that used it.
void follow_instantiation(const std::string& line, Diagnostic& error) {
  constexpr std::string_view lead = " at line ";
  const std::size_t at = line.rfind(lead);
  const std::size_t of = line.find(" of ", at);
  if (of == absent || !error.place.starts_with(prelude_file)) return;
  const std::size_t first = at + lead.size();
  error.place = trimmed(line.substr(of + 4)) + ':' + line.substr(first, of - first);
}

// The quoted lines are left out, as they show the translation and not what the author wrote.
std::vector<Diagnostic> read_errors(std::string_view log) {
  std::vector<Diagnostic> errors;
  for (const std::string& line : split(log, '\n')) {
    if (const auto error = read_error(line)) {
      errors.push_back(*error);
    } else if (!errors.empty()) {
      follow_instantiation(line, errors.back());
    }
  }
  for (Diagnostic& error : errors) {
    error.message = in_opencl_terms(error.message);
    if (error.message.find("no member \"kerf_") != absent) {
      error.message = "a swizzle of what is no vector, or a field that the struct lacks";
    } else if (error.place.starts_with(prelude_file) || error.message.find("kerf_") != absent) {
      if (error.message.find("is undefined") == absent) {
        error.message = "an operator or a built-in function does not take these types";
      }
    }
    if (error.place.starts_with(prelude_file)) error.place.clear();
  }
  return errors;
}

std::optional<std::string> undefined_name(const std::string& message) {
  if (!message.starts_with("identifier \"") || !message.ends_with("\" is undefined")) return {};
  return split(message, '"')[1];
}

bool is_syntax_error(const std::string& message) {
  return message.starts_with("expected a") || message.starts_with("unrecognized token") ||
         message.starts_with("missing closing quote") || message.starts_with("extra text after");
}

// Those that OpenCL C has too. Any other may only be C++'s or the prelude's.
bool is_type_error(const std::string& message) {
  constexpr auto beginnings = std::to_array<std::string_view>(
      {"too few arguments", "too many arguments", "expression must be a modifiable lvalue",
       "expression must have pointer-to-object type", "expression must have pointer type",
       "expression must have integral", "expression must have class type",
       "expression preceding parentheses", "operand of \"*\" must be a pointer",
       "no suitable conversion function from", "no suitable user-defined conversion from"});
  if (std::ranges::any_of(beginnings, [&](auto each) { return message.starts_with(each); }))
    return true;
  // C turns pointers into other pointers and into integers, but never into reals.
  const std::vector<std::string> parts = split(message, '"');
  const auto mixes = [](const std::string& real, const std::string& pointer) {
    return is_among(real, "float double") && pointer.ends_with('*');
  };
  return parts.size() > 3 && is_among(parts[0].substr(0, parts[0].find(' ')), "a argument") &&
         (mixes(parts[1], parts[3]) || mixes(parts[3], parts[1]));
}

// The first error, and the later ones that cannot be caused by it, each with its place in its
// message too. Throws CaseError, `failed`, in the author's terms and lines, if the first is a
// mistake.
std::vector<Diagnostic> find_unportable(std::string_view log) {
  const std::vector<Diagnostic> errors = read_errors(log);
  if (errors.empty()) throw CaseError(Status::failed, "the kernel build failed:\n{}", log);
  std::vector<Diagnostic> unportable;
  for (const Diagnostic& error : errors) {
    const std::optional<std::string> name = undefined_name(error.message);
    if (name && (is_among(*name, other_names) || starts_with_any(*name, other_prefixes))) {
      unportable.push_back({error.place, Diagnostic{error.place, *name}.text("")});
    } else if (unportable.empty()) {
      if (name || is_syntax_error(error.message) || is_type_error(error.message)) break;
      unportable.push_back({error.place, error.text("")});
    }
  }
  if (!unportable.empty()) return unportable;
  std::string text;
  for (const Diagnostic& error : errors) text += '\n' + error.text("error: ");
  throw CaseError(Status::failed, "the kernel build failed:{}", text);
}

// Leaves out what stands at the error's place, and all that uses it.
void leave_out(const Diagnostic& error, std::vector<Definition>& kept, LeftOut& left_out) {
  std::set<std::string> gone;
  const auto is_affected = [&](const Token& token) {
    return gone.contains(token.text) ||
           fmt::format("{}:{}", *token.file, token.line) == error.place;
  };
  // A function may be used before it is defined, so one pass is not enough.
  for (std::size_t dropped = 1; dropped > 0;) {
    dropped = std::erase_if(kept, [&](const Definition& each) {
      if (std::ranges::none_of(each.tokens, is_affected)) return false;
      gone.insert(each.names.begin(), each.names.end());
      if (each.is_kernel) left_out.emplace(each.names.front(), error.message);
      return true;
    });
  }
}

}  // namespace

Tokens portable_part(const Tokens& tokens, std::string_view log, LeftOut& left_out) {
  const std::vector<Diagnostic> errors = find_unportable(log);
  std::vector<Definition> kept = definitions_in(tokens);
  for (const Diagnostic& error : errors) leave_out(error, kept, left_out);
  Tokens rest;
  for (const Definition& each : kept)
    rest.insert(rest.end(), each.tokens.begin(), each.tokens.end());
  if (rest.size() == tokens.size() || std::ranges::none_of(kept, &Definition::is_kernel))
    not_portable(errors.front().message);
  return rest;
}

}  // namespace kerf::compile
