#include "session/bisect_state.hpp"

#include <iomanip>
#include <locale>
#include <sstream>
#include <utility>

#include "base/error.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/verdict_wording.hpp"
#include "worker/compile/program_cache.hpp"

namespace kerf::session {
namespace {

using BisectRecords = std::map<std::string, BisectRecord>;

std::string records_text(const BisectRecords& records) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  for (const auto& [name, record] : records) {
    out << std::quoted(name) << std::quoted(record.problem) << record.comparisons.size() << '\n';
    for (const Comparison& each : record.comparisons) {
      out << std::quoted(each.case_name) << std::quoted(each.device_name)
          << std::quoted(each.driver_version) << std::quoted(each.metric)
          << std::quoted(message_of(each))
          << fmt::format("{} {} {} {:d}\n", to_string(each.verdict), each.ratio.value_or(0),
                         each.threshold, each.muted);
    }
  }
  return out.str();
}

// What follows any damage is left out, and so measured again.
BisectRecords read_records(const std::string& text) {
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  BisectRecords records;
  for (std::string name; in >> std::quoted(name);) {
    BisectRecord record;
    std::size_t count = 0;
    in >> std::quoted(record.problem) >> count;
    while (in && record.comparisons.size() < count) {
      Comparison& each = record.comparisons.emplace_back();
      std::string message;
      std::string verdict;
      double ratio = 0;
      in >> std::quoted(each.case_name) >> std::quoted(each.device_name) >>
          std::quoted(each.driver_version) >> std::quoted(each.metric) >> std::quoted(message) >>
          verdict >> ratio >> each.threshold >> each.muted;
      if (!message.empty()) each.reasons = {{Reason::Kind::worded, {message}}};
      if (ratio > 0) each.ratio = ratio;
      try {
        each.verdict = parse_enum<Verdict>(verdict);
      } catch (const Error&) {
        return records;
      }
    }
    if (in) records[name] = std::move(record);
  }
  return records;
}

}  // namespace

BisectState::BisectState(const Caller& caller, const std::string& key) {
  const Path cache = ProgramCache(caller.environment).folder();
  if (cache.empty()) throw Error("there is no folder to build in; set KERF_CACHE_DIR or HOME");
  const Path parent = absolute(cache) / "bisect";
  folder_ = parent / fmt::format("{:016x}", stable_hash(key));
  std::error_code failure;
  create_directories(folder_, failure);
  if (failure) {
    throw Error("cannot make {}: {}; set KERF_CACHE_DIR to a writable folder", folder_.string(),
                failure.message());
  }
  folder_ = canonical(folder_);
  // A bisection that was killed has left its copies, whatever its key.
  for (const Path& each : files_in(parent, "")) {
    if (!exists(each / "copies", failure)) continue;
    if (const Descriptor lock = try_to_lock(each); lock.is_open())
      remove_all(each / "copies", failure);
  }
  lock_ = try_to_lock(folder_);
  if (!lock_.is_open())
    throw Error("the same bisection is running already, in {}", folder_.string());
  records_ = read_records(read_if_present(folder_ / "records").value_or(""));
  if (!records_.empty()) {
    caller.observer.note(fmt::format("going on with the {} in {}; remove that folder to start anew",
                                     counted(records_.size(), "finding"), folder_.string()));
  }
}

BisectState::~BisectState() {
  std::error_code ignored;
  remove_all(records_.empty() ? folder_ : copies(), ignored);
}

const BisectRecord* BisectState::find(const std::string& name) const {
  const auto found = records_.find(name);
  return found == records_.end() ? nullptr : &found->second;
}

const BisectRecord& BisectState::keep(const std::string& name, BisectRecord record) {
  const BisectRecord& kept = records_[name] = std::move(record);
  replace_file(folder_ / "records", records_text(records_));
  return kept;
}

}  // namespace kerf::session
