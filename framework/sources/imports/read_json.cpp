// Reads the JSON as a stream of events, so that a file that was cut off still gives its whole rows.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "sources/imports/json_repair.hpp"
#include "sources/imports/table.hpp"

namespace kerf {
namespace {

// Console text may come first, and may hold braces of its own.
std::size_t document_start(std::string_view text) {
  for (std::size_t open = text.find('{'); open != text.npos; open = text.find('{', open + 1)) {
    const std::string_view rest =
        text.substr(std::min(text.find_first_not_of(" \t\n", open + 1), text.size()));
    if (rest.starts_with("\"context\"") || rest.starts_with("\"benchmarks\"")) return open;
  }
  return text.find("\"benchmarks\"") != text.npos ? text.find('{') : text.npos;
}

// Versions 1.4.0 to 1.5.0 write 1000 times the size, which on Linux they also count in units of
// 1000 bytes where the system means 1024. No machine's caches are all multiples of 1000 bytes.
void correct_cache_sizes(CacheSizes& caches) {
  const auto all_multiples_of = [&](double unit) {
    return std::ranges::all_of(
        caches, [&](const auto& cache) { return std::fmod(cache.second, unit) == 0; });
  };
  if (all_multiples_of(1e6)) {
    for (auto& [level, bytes] : caches) bytes = bytes / 1e6 * 1024;
  } else if (all_multiples_of(1000 * 1024)) {
    for (auto& [level, bytes] : caches) bytes /= 1000;
  }
}

class TableBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  TableBuilder(std::string text, std::size_t first_line)
      : stream_(std::move(text)), line_(first_line) {}

  std::optional<BenchmarkTable> build() {
    try {
      nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json, false);
      if (!table_.cut_off && stream_.view().find("\"benchmarks\"", position()) != std::string::npos)
        throw Error("a second run follows; keep each run in a file of its own");
    } catch (const Error& error) {
      throw Error("line {}: {}", line(), error.what());
    }
    if (!has_list_ && !table_.cut_off) return std::nullopt;
    correct_cache_sizes(table_.caches);
    return std::move(table_);
  }

  bool null() override { return true; }
  bool binary(binary_t& /*bytes*/) override { return true; }
  bool boolean(bool value) override { return put(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return put(static_cast<double>(value)); }
  bool number_unsigned(number_unsigned_t value) override { return put(static_cast<double>(value)); }
  bool number_float(double value, const string_t& /*text*/) override { return put(value); }
  bool string(string_t& value) override { return put(std::move(value)); }

  bool key(string_t& name) override {
    path_.back() = std::move(name);
    return true;
  }

  bool start_object(std::size_t /*size*/) override {
    descend();
    if (in_row() || in_cache()) item_ = {line()};
    return true;
  }

  bool end_object() override {
    if (in_cache()) add_cache(item_.fields);
    if (in_row()) table_.add(std::move(item_));
    path_.pop_back();
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    has_list_ = has_list_ || (path_.size() == 1 && path_[0] == "benchmarks");
    descend();
    return true;
  }

  bool end_array() override {
    path_.pop_back();
    return true;
  }

  // What follows a cut is nothing, or a shell's word about the kill.
  bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    table_.cut_off = stream_.view().find('}', bytes_read - 1) == std::string::npos;
    if (table_.cut_off) return false;
    const std::string_view cause = error.what();  // "[kind] parse error at ...: cause"
    throw Error(
        "it is not valid JSON ({}); if a benchmark printed into it, write it with "
        "--benchmark_out=FILE",
        shortened(cause.substr(cause.find(':') + 2), 200));
  }

 private:
  bool in_row() const { return path_.size() == 3 && path_[0] == "benchmarks"; }
  bool in_cache() const { return path_.size() == 4 && path_[1] == "caches"; }

  void descend() {
    if (path_.size() == limits::import_depth) {
      throw Error("it nests deeper than the limit of {} levels", limits::import_depth);
    }
    path_.emplace_back();
  }

  bool put(Fields::Value value) {
    if (in_row() || in_cache()) {
      item_.fields.set(path_.back(), std::move(value));
    } else if (path_.size() == 2 && path_[0] == "context") {
      table_.context.set(path_.back(), std::move(value));
    }
    return true;
  }

  void add_cache(const Fields& cache) {
    const auto level = parse_number<int>(cache.text("level"));
    const auto bytes = parse_number<double>(cache.text("size"));
    if (level && bytes) table_.caches[*level] = *bytes;
  }

  std::size_t position() {
    return static_cast<std::size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
  }

  std::size_t line() {
    const std::size_t from = std::exchange(counted_, position());
    const std::string_view passed = stream_.view().substr(from, counted_ - from);
    return line_ += std::count(passed.begin(), passed.end(), '\n');
  }

  std::istringstream stream_;
  std::size_t line_;
  std::size_t counted_ = 0;        // bytes whose lines are in line_
  std::vector<std::string> path_;  // the present key at each level; empty in a list
  BenchmarkRow item_{};            // the row or cache that is being read
  bool has_list_ = false;
  BenchmarkTable table_;
};

}  // namespace

std::optional<BenchmarkTable> read_benchmark_json(std::string_view text) {
  const std::size_t start = document_start(text);
  if (start == text.npos) return std::nullopt;
  const auto lines_before = std::count(text.begin(), text.begin() + start, '\n');
  return TableBuilder(repaired_json(text.substr(start)), 1 + lines_before).build();
}

}  // namespace kerf
