// A kind of SOURCE. Each has a folder here, and a line in source_kinds.
#pragma once

#include <string>
#include <vector>

#include "base/system/files.hpp"
#include "runner/job.hpp"

namespace kerf {

class PythonWorkers;

struct ListRequest {
  const Caller& caller;
  const std::vector<ParamOverride>& overrides;
  Environment environment;
  Nanoseconds timeout;
  bool generated = false;  // kerf wrote the file, so a warning names no line of it
  std::string folder;      // where a worker starts, if not here
  KeptPlace kept;          // if the file is of a kept build
  // Unless empty, no other cases are wanted. A kind that can then skips listing the others.
  std::vector<std::string> only;
  const Listing* tonight = nullptr;  // that a kept build is the old side of
  std::string checkout;              // that `folder` is a copy of
  std::string program_name;          // for the cases of --command, if not the program's own
  mutable std::shared_ptr<PythonWorkers> python_workers;  // which the files of one request share
};

// A file's families, which may have too many cases to list.
struct Catalogue {
  std::vector<FamilyAxes> families;
  // The cases of these names, in their order, less those that a constraint rules out. It gets at
  // least one name, as `case_name` spells it, and may throw WorkerFault.
  std::function<std::vector<Case>(const std::vector<std::string>& names)> find;
  // For each family, the parameters that are settings. Empty if tags and names are to tell.
  std::vector<std::vector<std::string>> settings;
};

class SourceKind {
 public:
  virtual ~SourceKind() = default;

  // Whether a file that the user has named is of this kind.
  virtual bool claims(const Path& file) const = 0;

  // The files that a folder stands for.
  virtual std::vector<Path> files_in_folder(const Path& /*folder*/) const { return {}; }

  // What a fault calls the file.
  virtual std::string subject(const Path& file) const = 0;

  // Finds the cases of `listing.path`, and says how to start one. Throws WorkerFault if the file is
  // at fault, which costs only its own cases.
  //
  // The paired gate takes a build to be `listing.path`, `listing.files` and the files that launches
  // note (base/system/build_files.hpp). Any other file can change unnoticed, so set
  // `listing.build_gap` if there may be one. It also calls `claims` and this on the kept copy, with
  // `request.kept`.
  virtual void list(Listing& listing, const ListRequest& request) const = 0;

  // For `kerf tune`: does as `list`, but leaves `listing.cases` empty; `listing.start` must take
  // any case that the catalogue finds. Unless a kind overrides it, it lists the cases all the same.
  virtual Catalogue describe(Listing& listing, const ListRequest& request) const;

  // A sentence for each file of the source in whose place one in the working folder is taken.
  virtual std::vector<std::string> shadowed_files(const Listing& /*listing*/) const { return {}; }
};

// For the kinds that a worker loads.
void list_in_worker(Listing& listing, const ListRequest& request);
Catalogue describe_in_worker(Listing& listing, const ListRequest& request);

extern const SourceKind& command_kind;
extern const SourceKind& gbench_kind;
extern const SourceKind& kernel_file_kind;
extern const SourceKind& plugin_kind;
extern const SourceKind& python_kind;
extern const SourceKind& suite_kind;

const SourceKind& kind_of(const Path& file);
const SourceKind& kind_of(const Listing& listing);

// Of a source that is a command line. Throws Error if it names no program.
std::string program_name_in(const std::string& source);

// Those that the dynamic linker would load for a program, less the language's own.
std::set<std::string> linked_libraries(const Path& program, const ListRequest& request,
                                       Environment variables = {}, const Path& folder = ".");

// The files that the SOURCE arguments stand for, not yet listed; a command has no path until then.
// A file named twice counts once.
// Throws Error if a source is absent, or a folder holds none.
std::vector<Listing> find_source_files(const Caller& caller,
                                       const std::vector<std::string>& sources);

}  // namespace kerf
