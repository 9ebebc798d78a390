#include "support/sandbox.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "runner/worker.hpp"

namespace kerf::test {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_bytes = std::size_t{1} << 30;

std::string text_in(const Descriptor& file) {
  return read_file(fmt::format("/proc/self/fd/{}", file.get()), most_bytes);
}

std::string pocl_library() {
  const Caller caller{program_folder().parent_path(), current_environment()};
  Allowance allowance{60s};
  const auto machine = worker_processes(caller)({caller.environment})
                           ->ask_for<MachineFacts>(DescribeMachine(), allowance);
  for (const Driver& driver : machine.drivers) {
    if (driver.library.find("pocl") != std::string::npos) return driver.library;
  }
  return "libpocl.so.2";
}

}  // namespace

const Json& Outcome::list(const char* key) const {
  if (!json.contains(key)) throw Error("no '{}' in: {}", key, testing::PrintToString(*this));
  return json[key];
}

const Json& Outcome::result(const std::string& case_name) const {
  for (const Json& each : list("results")) {
    if (each["case"] == case_name) return each;
  }
  throw Error("no result for {} in: {}", case_name, testing::PrintToString(*this));
}

const Json& Outcome::comparison(const std::string& case_name, const std::string& metric) const {
  for (const Json& each : list("comparisons")) {
    if (each["case"] == case_name && each["metric"] == metric) return each;
  }
  throw Error("no comparison of {} in: {}", case_name, testing::PrintToString(*this));
}

std::string Outcome::status(const std::string& case_name) const {
  return result(case_name)["status"];
}

std::string Outcome::message(const std::string& case_name) const {
  return result(case_name)["message"];
}

std::string Outcome::verdict(const std::string& case_name, const std::string& metric) const {
  return comparison(case_name, metric)["verdict"];
}

Words Outcome::column(const char* list_key, const char* key) const {
  Words texts;
  for (const Json& each : list(list_key)) {
    texts.push_back(each.at(key).is_string() ? each[key].get<std::string>() : each[key].dump());
  }
  return texts;
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "exit " << outcome.code << "\nstderr:\n"
                << shortened(outcome.err, 4000) << "\nstdout:\n"
                << shortened(outcome.out, 6000);
}

std::map<std::string, double> metrics_of(const Json& result) {
  std::map<std::string, double> values;
  for (const Json& metric : result["metrics"]) values[metric["name"]] = metric["value"];
  return values;
}

testing::AssertionResult refused(const Outcome& outcome, const std::string& cause) {
  if (outcome.code == 2 && outcome.out.empty() && outcome.err.find(cause) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "expected exit 2 and '" << cause << "', got " << outcome;
}

Running::Running(const Words& words, const Environment& environment, const Path& folder)
    : out_(memfd_create("out", MFD_CLOEXEC)),
      err_(memfd_create("err", MFD_CLOEXEC)),
      process_({.arguments = words,
                .environment = environment,
                .descriptors = {{STDOUT_FILENO, out_.get()}, {STDERR_FILENO, err_.get()}},
                .folder = folder}) {}

void Running::signal(int number) const { ::kill(process_.id(), number); }

std::string Running::err() const { return text_in(err_); }

Outcome Running::finish() {
  const auto exit = process_.wait(9min);
  if (!exit) throw Error("the command did not end; its stderr:\n{}", err());
  Outcome outcome{exit->signal != 0 ? -exit->signal : exit->code, text_in(out_), err()};
  if (Json::accept(outcome.out)) outcome.json = Json::parse(outcome.out);
  return outcome;
}

bool eventually(const std::function<bool()>& holds) {
  for (int turn = 0; turn < 6000; ++turn) {
    if (holds()) return true;
    std::this_thread::sleep_for(10ms);
  }
  return false;
}

bool is_running(pid_t process) {
  const auto stat = read_if_present(fmt::format("/proc/{}/stat", process));
  return stat && stat->find(") Z ") == std::string::npos;
}

Sandbox::Sandbox() : environment_(current_environment()) {
  // The tests may themselves run in CI, whose commit and branch are not theirs.
  std::erase_if(environment_, [](const auto& entry) {
    for (const char* prefix :
         {"GIT", "CI_", "BUILDKITE", "CIRCLE", "BRANCH_NAME", "OCL_ICD_", "POCL_AFFINITY"}) {
      if (entry.first.starts_with(prefix)) return true;
    }
    return false;
  });
  std::filesystem::create_directory(path("vendors"));
  write("vendors/pocl.icd", pocl_library());
  environment_["OCL_ICD_VENDORS"] = path("vendors");
  environment_["CUDA_VISIBLE_DEVICES"] = "-1";
  environment_["VK_DRIVER_FILES"] = path("vendors");
  environment_["FAKE_REAL"] = pocl_library();
  environment_["KERF_LOCK_FILE"] = path("lock");
  // The tests share it with each other, to stay quick, but not with the developer.
  environment_["KERF_CACHE_DIR"] = program_folder() / "cache";
  environment_["GIT_CEILING_DIRECTORIES"] = folder_.path().parent_path();
  // A sanitizer's report must not pass for one of kerf's own exit statuses.
  environment_["ASAN_OPTIONS"] = environment_["UBSAN_OPTIONS"] = "exitcode=99";
  // Up to GCC 13, the leak checker now and then misreads a loaded library's thread-local block,
  // and crashes (google/sanitizers#1322). The sanitize preset sets this for the tests themselves.
  environment_["ASAN_OPTIONS"] += ":intercept_tls_get_addr=0";
}

void Sandbox::use_installed_drivers() {
  const Environment outside = current_environment();
  for (const char* name :
       {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "CUDA_VISIBLE_DEVICES", "VK_DRIVER_FILES"}) {
    environment_.erase(name);
    if (outside.contains(name)) environment_[name] = outside.at(name);
  }
}

std::string Sandbox::kerf_path() { return program_folder().parent_path() / "bin/kerf"; }

std::string Sandbox::plugin(const std::string& name) {
  return program_folder() / "plugins" / (name + ".so");
}

std::unique_ptr<Running> Sandbox::start(const Words& words, const Environment& variables) const {
  Environment environment = variables;
  environment.insert(environment_.begin(), environment_.end());
  return std::make_unique<Running>(words, environment, folder_.path());
}

Outcome Sandbox::execute(const Words& words, const Environment& variables) const {
  return start(words, variables)->finish();
}

Outcome Sandbox::kerf(Words words, const Environment& variables) const {
  words.insert(words.begin(), kerf_path());
  return execute(words, variables);
}

Outcome Sandbox::kerf_json(Words words, const Environment& variables) const {
  words.insert(words.end(), {"--format", "json"});
  return kerf(words, variables);
}

Words Sandbox::quick(const char* subcommand, const Words& words) {
  Words all{kerf_path(), subcommand,      "--format", "json",      "--launches",
            "1",         "--sample-time", "5ms",      "--warm-up", "1ms"};
  all.insert(all.end(), words.begin(), words.end());
  return all;
}

Outcome Sandbox::run(const Words& words, const Environment& variables) const {
  return execute(quick("run", words), variables);
}

Outcome Sandbox::unprivileged(Words words) const {
  words.insert(words.begin(), kerf_path());
  if (geteuid() == 0) {
    words.insert(words.begin(),
                 {"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"});
  }
  return execute(words);
}

Words Sandbox::on_fake(Words words) {
  words.insert(words.end(), {"--icd", plugin("fake_driver"), "--device", "Card"});
  return words;
}

Words Sandbox::sql(const std::string& statement, const std::string& file) const {
  SQLite::Database database(path(file), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, 60'000);
  SQLite::Statement query(database, statement);
  Words rows;
  while (query.executeStep()) {
    Words columns;
    for (int column = 0; column < query.getColumnCount(); ++column) {
      columns.push_back(query.getColumn(column).getString());
    }
    rows.push_back(join(columns, "|"));
  }
  return rows;
}

void Sandbox::write(const std::string& name, const std::string& text) const {
  write_file(path(name), text);
}

std::string Sandbox::read(const std::string& name) const {
  return read_file(path(name), most_bytes);
}

}  // namespace kerf::test
