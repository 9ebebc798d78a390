#include "session/old_builds.hpp"

#include <algorithm>

#include "base/add_absent.hpp"
#include "base/error.hpp"
#include "base/program_cases.hpp"
#include "base/suite_path.hpp"
#include "base/text.hpp"
#include "sources/elf_file.hpp"
#include "sources/kind.hpp"
#include "sources/survey.hpp"

namespace kerf::session {
namespace {

// LD_LIBRARY_PATH outranks a file's RUNPATH, but not the older RPATH. A library that is loaded
// beforehand outranks both. Child processes load it too, which a Python extension would not
// survive, so the build of a case file or a program has only those loaded that another file is
// linked to.
Environment library_variables(const Build& build, const Path& root, const Environment& usual,
                              bool has_other_processes) {
  std::vector<std::string> folders;
  std::vector<std::string> names;
  std::vector<std::string> linked;
  bool has_rpath = false;
  for (const BuildFile& file : build.files) {
    const Path copy = root / Path(file.path).lexically_normal().relative_path();
    const auto elf = file.kind == BuildFile::Kind::copied ? read_elf(copy) : std::nullopt;
    has_rpath = has_rpath || (elf && elf->has_rpath);
    if (elf) add_absent(linked, elf->needed_libraries);
    if (!elf || &file == build.files.data()) continue;
    add_absent(folders, {copy.parent_path()});
    names.push_back(copy.filename());
  }
  Environment variables;
  const auto put_first = [&](const char* name, std::vector<std::string> values) {
    if (const auto given = variable(usual, name)) values.push_back(*given);
    variables[name] = join(values, ":");
  };
  if (!names.empty()) put_first("LD_LIBRARY_PATH", folders);
  if (has_other_processes)
    std::erase_if(names, [&](const auto& name) { return std::ranges::count(linked, name) == 0; });
  if (!names.empty() && has_rpath) {
    put_first("LD_PRELOAD", names);
    put_first("ASAN_OPTIONS", {"verify_asan_link_order=0"});  // else a sanitized program stops
  }
  return variables;
}

}  // namespace

std::unique_ptr<OldBuild> OldBuilds::unpack(const std::string& hash, const Listing& tonight) {
  auto old = std::make_unique<OldBuild>(OldBuild{.files = folder_.read(hash)});
  if (!unpacked_) {
    clear_abandoned_folders();
    unpacked_.emplace();
  }
  const Path root = canonical(unpacked_->path()) / hash.substr(0, 16);
  folder_.unpack(old->files, root);
  old->variables = library_variables(old->files, root, caller_.environment, tonight.notes_any_file);
  Listing& listing = old->listing;
  listing.path = root / Path(old->files.files.at(0).path).lexically_normal().relative_path();
  if (is_command_source(tonight.source) && !is_suite_path(listing.path))
    listing.source = tonight.source;
  listing.version = file_version(listing.path);
  Environment environment = old->variables;
  environment.merge(worker_environment(caller_.environment));
  try {
    const ListRequest request{.caller = caller_,
                              .overrides = options_.selection.params,
                              .environment = environment,
                              .timeout = start_up_time(options_.measure.timeout),
                              .kept = {root, old->files.folder},
                              .only = winning_cases(options_.selection),
                              .tonight = &tonight};
    kind_of(listing).list(listing, request);
  } catch (const WorkerFault& fault) {
    throw Error("it no longer loads: {}", fault.what());
  }
  return old;
}

const OldBuild& OldBuilds::kept(const std::string& hash, const Listing& tonight) {
  try {
    if (!kept_.contains(hash) && !unusable_.contains(hash)) kept_[hash] = unpack(hash, tonight);
  } catch (const std::runtime_error& error) {  // the file system's too
    unusable_[hash] = error.what();
  }
  if (unusable_.contains(hash)) throw Error("{}", unusable_.at(hash));
  return *kept_.at(hash);
}

void OldBuilds::add_baseline(std::span<const Listing> tonight) {
  std::vector<Fault> faults;
  Selection selection = options_.selection;
  selection.sources = options_.baseline;
  const std::vector<Listing> listings =
      Survey(caller_, options_.measure.timeout, faults).all_cases(selection);
  if (!faults.empty()) throw Error("--baseline: {} cannot be listed", faults.front().subject);
  refuse_shadowed_files(listings, tonight);
  refuse_shadowed_files(tonight, listings);
  for (const Listing& listing : listings) baseline_.push_back({listing});
}

const OldBuild* OldBuilds::baseline_with(const std::string& case_name) const {
  const auto found = std::ranges::find_if(baseline_, [&](const OldBuild& each) {
    return std::ranges::count(each.listing.cases, case_name, &Case::name) > 0;
  });
  return found == baseline_.end() ? nullptr : &*found;
}

const Target& OldBuilds::target_like(const Target& target, const Environment& environment) {
  Target& like = targets_.try_emplace({&target, environment}, target).first->second;
  like.environment = environment;
  return like;
}

std::optional<std::string> OldBuilds::changed_file(const OldBuild& build,
                                                   const std::set<std::string>& used,
                                                   BuildReader& reader) const {
  if (build.files.files.empty()) return std::nullopt;
  for (const std::string& path : used) {
    std::error_code gone;
    const bool is_copy = std::filesystem::canonical(path, gone)
                             .string()
                             .starts_with(canonical(unpacked_->path()).string() + "/");
    if (gone || (!is_copy && !build.files.has(reader.file(path)))) return Path(path).filename();
  }
  return std::nullopt;
}

}  // namespace kerf::session
