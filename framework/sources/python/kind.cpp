// A case file: Python with `@kerf.case` functions, whose workers are Python processes.
#include "sources/kind.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/error.hpp"
#include "base/suite_path.hpp"
#include "sources/python/fork_server.hpp"

namespace kerf {

// Starts the workers of the case files that are listed together.
class PythonWorkers {
 public:
  PythonWorkers(Caller caller, bool may_fork)
      : caller_(std::move(caller)),
        may_fork_(may_fork),
        start(worker_processes(caller_, {python(), "-P", "-m", "kerf._worker"},
                               [this](const Command& command) { return start_child(command); })) {}

  std::string python() const {
    return variable(caller_.environment, "KERF_PYTHON").value_or("python3");
  }
  void add_file(const std::string& path) { files_ += path + '\0'; }

 private:
  std::unique_ptr<Child> start_child(const Command& command) {
    if (!may_fork_ || !command.own_group) return std::make_unique<Process>(command);
    const std::scoped_lock lock(mutex_);
    auto& server = servers_[{command.environment, command.folder}];
    if (!server || server->has_ended()) server.emplace(command);
    return server->fork(command, files_);
  }

  Caller caller_;
  bool may_fork_;
  std::string files_;
  std::mutex mutex_;
  std::map<std::pair<Environment, std::string>, std::optional<ForkServer>> servers_;

 public:
  const StartWorker start;
};

namespace {

class PythonKind final : public SourceKind {
  bool claims(const Path& file) const override { return is_python_path(file.string()); }

  // A folder also holds the modules that its case files import.
  std::vector<Path> files_in_folder(const Path& folder) const override {
    std::vector<Path> files = files_in(folder, ".py");
    std::erase_if(files, [](const Path& file) {
      const std::string text = read_if_present(file).value_or("");
      return text.find("@kerf.case") == std::string::npos &&
             (text.find("@case") == std::string::npos ||
              text.find("from kerf import") == std::string::npos);
    });
    return files;
  }

  std::string subject(const Path& file) const override { return "case file " + file.string(); }

  void list(Listing& listing, const ListRequest& request) const override {
    with_python(listing, request, [&] { list_in_worker(listing, request); });
  }

  Catalogue describe(Listing& listing, const ListRequest& request) const override {
    Catalogue catalogue;
    with_python(listing, request, [&] { catalogue = describe_in_worker(listing, request); });
    return catalogue;
  }

  static void with_python(Listing& listing, const ListRequest& request,
                          const std::function<void()>& ask) {
    // A file that sets variables may mean them for the modules that it then imports.
    const bool may_fork =
        read_if_present(listing.path).value_or("").find("environ") == std::string::npos;
    auto workers = may_fork ? request.python_workers : nullptr;
    if (!workers) workers = std::make_shared<PythonWorkers>(request.caller, may_fork);
    if (may_fork) request.python_workers = workers;
    workers->add_file(listing.path);
    listing.notes_any_file = true;
    listing.start_worker = {workers, &workers->start};
    const std::string advice = fmt::format(
        "; install the package kerf-bench for {}, or name another Python in KERF_PYTHON",
        workers->python());
    try {
      ask();
    } catch (const Error& error) {
      throw WorkerFault(Status::failed, error.what(), "", advice);
    } catch (const WorkerFault& fault) {
      if (fault.output.find("kerf._worker") == std::string::npos) throw;
      throw WorkerFault(Status::failed, "Python has no worker for it", fault.output, advice);
    }
  }
};

}  // namespace

const SourceKind& python_kind() {
  static const PythonKind kind;
  return kind;
}

}  // namespace kerf
