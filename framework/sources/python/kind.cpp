// A case file: Python with `@kerf.case` functions, whose workers are Python processes.
#include "sources/kind.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "base/compared_cases.hpp"
#include "base/error.hpp"
#include "base/suite_path.hpp"
#include "base/system/process.hpp"
#include "base/text.hpp"
#include "runner/scheduler.hpp"
#include "worker/device/backends.hpp"

namespace kerf {
namespace {

// It is not this process's child, so its id and then its exit code come over a socket.
class Fork final : public Child {
 public:
  Fork(Descriptor status, std::shared_ptr<Process> server, Cancellation cancellation)
      : Child(std::move(cancellation)), status_(std::move(status)), server_(std::move(server)) {}
  ~Fork() override { kill(); }

  pid_t id() const override { return id_; }

  std::optional<Exit> wait(std::chrono::nanoseconds timeout) override {
    const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(timeout).count();
    pollfd watched{status_.get(), POLLIN, 0};
    while (!exit_ && poll(&watched, 1, static_cast<int>(milliseconds)) > 0) {
      int number = 0;
      if (recv(status_.get(), &number, sizeof number, 0) != sizeof number) {
        exit_ = Exit{1, 0};  // the server has died
      } else if (id_ == 0) {
        id_ = number;
      } else {
        exit_ = number < 0 ? Exit{0, -number} : Exit{number, 0};
      }
    }
    return exit_;
  }

 private:
  void send_kill() override {
    shutdown(status_.get(), SHUT_WR);
    // A server that hangs in an import would never get to this request.
    if (!wait(std::chrono::milliseconds(200)) && id_ == 0) server_->kill();
  }

  Descriptor status_;
  std::shared_ptr<Process> server_;
  pid_t id_ = 0;
  std::optional<Exit> exit_;
};

void send_descriptors(int socket, std::string text, const std::vector<int>& descriptors) {
  const std::size_t bytes = descriptors.size() * sizeof(int);
  std::vector<char> control(CMSG_SPACE(bytes));
  iovec part{text.data(), text.size()};
  msghdr message{.msg_iov = &part,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  const cmsghdr header{CMSG_LEN(bytes), SOL_SOCKET, SCM_RIGHTS};
  std::memcpy(control.data(), &header, sizeof header);
  std::memcpy(control.data() + CMSG_LEN(0), descriptors.data(), bytes);
  if (sendmsg(socket, &message, MSG_NOSIGNAL) < 0 && errno != EPIPE)
    throw Error("cannot ask Python for a worker: {}", system_error_text());
}

}  // namespace

// A Python process that has made the slow imports, and forks each worker. Its other half, with the
// protocol, is python/kerf/_fork_server.py.
class ForkServer {
 public:
  // It takes the first worker's environment and folder, and says there why it cannot start.
  explicit ForkServer(const Command& first_worker, Link control = make_socket_pair(true))
      : control_(std::move(control.ours)) {
    Command command = first_worker;
    command.arguments.emplace_back("--fork-server");
    command.descriptors = {{STDERR_FILENO, first_worker.descriptors.at(STDERR_FILENO)},
                           {worker_socket, control.theirs.get()}};
    process_ = std::make_shared<Process>(command);
  }

  bool has_ended() { return process_->wait({}).has_value(); }

  // Does not wait for the fork. The imports are those of `files`, which end with a NUL each.
  std::unique_ptr<Child> fork(const Command& worker, const std::string& files) {
    Link status = make_socket_pair(true);
    std::string targets;
    std::vector<int> descriptors{status.theirs.get()};
    for (const auto& [target, source] : worker.descriptors) {
      targets += fmt::format("{} ", target);
      descriptors.push_back(source);
    }
    send_descriptors(control_.get(), targets + '\0' + files, descriptors);
    return std::make_unique<Fork>(std::move(status.ours), process_, worker.cancellation);
  }

 private:
  Descriptor control_;
  std::shared_ptr<Process> process_;
};

// Starts the workers of the case files that are listed together.
class PythonWorkers {
 public:
  PythonWorkers(const ListRequest& request, bool may_fork)
      : caller_(request.caller),
        python_(variable(request.environment, "KERF_PYTHON").value_or("python3")),
        may_fork_(may_fork),
        start(worker_processes(caller_, {python(), "-P", "-m", "kerf._worker"},
                               [this](const Command& command) { return start_child(command); })) {}

  const std::string& python() const { return python_; }
  void add_file(const std::string& path) { files_ += path + '\0'; }

 private:
  std::unique_ptr<Child> start_child(Command command) {
    // Forks keep their server's hash seed, and each side has its own server. So all get one seed,
    // or else none is forked.
    std::string& seed = command.environment["PYTHONHASHSEED"];
    if (seed.empty()) seed = "0";
    if (!may_fork_ || !command.own_group || seed == "random")
      return std::make_unique<Process>(command);
    const std::scoped_lock lock(mutex_);
    auto& server = servers_[{command.environment, command.folder}];
    if (!server || server->has_ended()) server.emplace(command);
    return server->fork(command, files_);
  }

  Caller caller_;
  std::string python_;
  bool may_fork_;
  std::string files_;
  std::mutex mutex_;
  std::map<std::pair<Environment, std::string>, std::optional<ForkServer>> servers_;

 public:
  const StartWorker start;
};

namespace {

// Finds the functions that cases give to `state.compare`, each of which is a case. It sets each
// case up once, in a worker that it keeps for the next.
class FunctionFinder final : public PartFinder {
 public:
  explicit FunctionFinder(Listing listing) : listing_(std::move(listing)) {
    listing_.cases.clear();
  }

  bool has(const Case& definition) const override { return has_tag(definition, comparing_tag); }

  FoundParts find_parts(const Case& whole, const Target& target,
                        const MeasureOptions& options) override {
    if (&target != std::exchange(target_, &target))
      pools_.emplace(MeasureOptions{.timeout = options.timeout}, *listing_.start_worker);
    Job job{&target, &listing_, {.definition = whole, .device = target.device}};
    job.tuning = {.only_compiles = true, .function = list_functions};
    JobGroup group{{&job}};
    measure_in_rounds(*pools_, {}, {&group}, {.launches = 1, .is_search = true});
    FoundParts found;
    for (const std::string& name : split(job.result.context[functions_key], '\n'))
      found.cases.push_back(with_function(whole, name));
    found.replace_whole = !found.cases.empty();
    if (is_broken(job.result.status)) found.fault.emplace(job.result.status, job.result.message);
    return found;
  }

  void end_finding() override {
    if (pools_) pools_->at(*target_, listing_.start_worker).retire_kept();
    pools_.reset();
    target_ = nullptr;
  }

 private:
  Listing listing_;
  const Target* target_ = nullptr;
  std::optional<WorkerPools> pools_;
};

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
    if (std::ranges::any_of(listing.cases,
                            [](const Case& each) { return has_tag(each, comparing_tag); }))
      listing.parts = std::make_shared<FunctionFinder>(listing);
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
    if (!workers) workers = std::make_shared<PythonWorkers>(request, may_fork);
    if (may_fork) request.python_workers = workers;
    workers->add_file(listing.path);
    listing.notes_any_file = true;
    listing.backends = backends_where(&BackendNames::has_host_tracer);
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

const SourceKind& python_kind = PythonKind();

}  // namespace kerf
