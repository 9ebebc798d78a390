// Where a program's file lies and where it runs: as the user has said, in a copy of the repository
// for `kerf bisect`, or in the copy of a kept build.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "base/program_cases.hpp"
#include "runner/discovery.hpp"
#include "runner/secrets.hpp"
#include "sources/command/file_watch.hpp"
#include "sources/command/listing.hpp"

namespace kerf::command {
namespace {

namespace files = std::filesystem;

// The same place below `to`, if `path` is `from` or lies below it.
std::optional<Path> moved(const Path& path, const Path& from, const Path& to) {
  const auto place = place_below(from, path);
  return place ? std::optional(*place == "." ? to : to / *place) : std::nullopt;
}

// Tonight's working folder stands for the kept one, wherever that was.
Path in_kept(const Path& path, const KeptPlace& kept) {
  if (place_below(kept.root, path)) return path;
  return moved(path, files::current_path(), kept.root + kept.folder)
      .value_or(kept.root / path.relative_path());
}

Path out_of_kept(const Path& path, const KeptPlace& kept) {
  if (kept.root.empty()) return path;
  return moved(path, kept.root + kept.folder, files::current_path())
      .value_or(moved(path, kept.root, "/").value_or(path));
}

// Such a program finds its other files by its own place, so a copy of it would not work.
bool is_installed(const Path& program) {
  const Path prefix = program.parent_path().parent_path();
  return is_python_prefix(prefix) || program.parent_path() == "/bin" ||
         (place_below("/usr", program) && !place_below(files::current_path(), program));
}

Path find_program(const Program& program, const Environment& environment) {
  const std::string& name = program.words[0];
  std::error_code absent;
  const bool is_bare = name.find('/') == std::string::npos;
  const std::string folders =
      variable(program.variables, "PATH")
          .value_or(variable(environment, "PATH").value_or("/usr/bin:/bin"));
  for (const std::string& folder : is_bare ? split(folders, ':') : std::vector<std::string>{""}) {
    const Path path = program.folder / folder / name;
    if (is_regular_file(path, absent) && (!is_bare || access(path.c_str(), X_OK) == 0))
      return canonical(path.parent_path()) / path.filename();  // a link's name may matter to it
  }
  throw WorkerFault(Status::failed, fmt::format("there is no program {}{}", name,
                                                !is_bare ? ""
                                                : exists(program.folder / name, absent)
                                                    ? " in PATH; write ./" + name
                                                    : " in PATH"));
}

// An absolute path would lead out of the copy that the program is to run in.
Path in_copy(const Path& path, const ListRequest& request) {
  std::error_code absent;
  if (!request.checkout.empty())
    return moved(path, request.checkout, request.folder).value_or(path);
  const bool is_path = path.parent_path() != "/" && exists(path.parent_path(), absent);
  return request.kept.root.empty() || !is_path || is_special_file(path)
             ? path
             : in_kept(path, request.kept);
}

void move_path_in(std::string& word, const ListRequest& request) {
  const std::string path(path_in(word));
  if (!path.starts_with('/') || path.find(':') != path.npos) return;
  if (const Path inside = in_copy(path, request); inside != path)
    word.replace(word.size() - path.size(), path.size(),
                 path.ends_with('/') ? inside / "" : inside);
}

// The program's own path is left out, as the build tells whether its file has changed.
std::string typed_command(const Program& program, const Environment& environment) {
  std::vector<std::string> words;
  for (const auto& [name, value] : program.variables)
    words.push_back(name + "=" + shell_word(storable_value(name, value)));
  words.push_back(program.whole.family);
  std::ranges::transform(std::span(program.words).subspan(1), std::back_inserter(words),
                         shell_word);
  return storable_source(std::string(command_prefix) + join(words, " "), environment)
      .substr(command_prefix.size());
}

bool names_python(const Path& path) {
  const std::string name = path.filename();
  return name.starts_with("python") && name.find_first_not_of("0123456789.", 6) == name.npos;
}

// The interpreter and its options, if the file's first line names a Python.
std::vector<std::string> python_of_script(const Path& path) {
  std::array<char, 256> start{};
  std::ifstream(path).getline(start.data(), start.size());
  const std::string line = trimmed(start.data());
  std::vector<std::string> words = split(line.starts_with("#!") ? line.substr(2) : "", ' ');
  std::erase(words, "");
  words.erase(words.begin(), std::ranges::find_if(words, names_python));
  return words;
}

// A side's own environment stands for any that the command or its script's first line names.
void choose_python(Program& program, const ListRequest& request) {
  const auto python = variable(request.environment, "KERF_PYTHON");
  if (!python || python == variable(request.caller.environment, "KERF_PYTHON")) return;
  std::vector<std::string>& words = program.words;
  for (std::string& word : words) {
    const Path path = program.folder / word;
    const Path own = Path(*python).parent_path() / path.filename();
    const bool is_in_environment = path.parent_path().filename() == "bin" &&
                                   is_python_prefix(path.parent_path().parent_path());
    if (names_python(path) && (&word == words.data() || is_in_environment)) {
      word = *python;
    } else if (std::error_code absent; is_in_environment && is_regular_file(own, absent)) {
      word = own;
    }
  }
  const Path script = find_program(program, request.environment);
  if (std::vector<std::string> interpreter = python_of_script(script); !interpreter.empty()) {
    interpreter[0] = *python;
    words[0] = script;
    words.insert(words.begin(), interpreter.begin(), interpreter.end());
  }
}

// The command's own value would win, and so both sides of an `ab` would be the same.
void refuse_variables_of_side(const Program& program, const ListRequest& request) {
  if (!request.kept.root.empty() || !request.checkout.empty()) return;
  const Environment usual = worker_environment(request.caller.environment);
  for (const auto& [name, value] : program.variables) {
    const auto given = variable(request.environment, name);
    if (given && given != variable(usual, name))
      throw WorkerFault(Status::failed,
                        fmt::format("the command sets {} itself, so one side cannot", name));
  }
}

void place_program(Program& program, Listing& listing, const ListRequest& request) {
  refuse_variables_of_side(program, request);
  program.typed = valid_utf8(typed_command(program, request.environment));
  choose_python(program, request);
  const KeptPlace& kept = request.kept;
  const bool is_own_file = !kept.root.empty() && is_command_source(listing.source);
  Path path = is_own_file ? Path(listing.path) : find_program(program, request.environment);
  if (is_installed(out_of_kept(path, kept))) {
    path = out_of_kept(path, kept);
    listing.left_files.insert(path);
  } else if (request.folder.empty() || !place_below(request.folder, path)) {
    path = in_copy(path, request);
    if (!request.checkout.empty() && !place_below(request.folder, path) &&
        program.words[0].find('/') != std::string::npos)
      throw WorkerFault(Status::failed,
                        path.string() + " lies outside the repository, so all commits share it");
  }
  if (access(path.c_str(), X_OK) != 0) {
    throw WorkerFault(Status::failed,
                      errno == ENOENT ? "there is no program " + path.string()
                                      : "it lacks execute permission; give it that with chmod +x");
  }
  program.words[0] = path;
  program.watched = {files::current_path(), out_of_kept(program.folder, kept)};
  if (!listing.left_files.contains(path))
    program.watched.push_back(out_of_kept(path.parent_path(), kept));
  for (const std::string& name : possible_paths(program)) {
    std::error_code absent;
    const Path named = canonical(out_of_kept(program.folder, kept) / name, absent);
    if (!absent && !is_special_file(named))
      program.watched.push_back(is_directory(named, absent) ? named : named.parent_path());
  }
  for (std::string& word : std::span(program.words).subspan(1)) move_path_in(word, request);
  for (auto& [name, value] : program.variables) {
    std::vector<std::string> entries = split(value, ':');
    for (std::string& entry : entries) move_path_in(entry, request);
    value = join(entries, ":");
  }
  if (listing.path.empty()) {
    listing.path = path;
    listing.version = file_version(path);
  }
  if (listing.files.insert(path).second || program.variables.contains("LD_LIBRARY_PATH"))
    listing.files.merge(linked_libraries(path, request, program.variables, program.folder));
  listing.notes_any_file = true;
}

// A kept build has only the files that its program was seen to read. This puts all else beside
// them: a copy where either build may write, so that nothing is overwritten, and elsewhere a link.
// A file that is too large to copy is left out there, unless tonight's build reads it.
void fill_kept_folders(const ListRequest& request) {
  const KeptPlace& kept = request.kept;
  if (kept.root.empty() || request.tonight == nullptr || !request.tonight->parts) return;
  const PartFinder& tonight = *request.tonight->parts;
  const std::set<std::string>& written = tonight.written;
  std::error_code failure;
  std::set<Path> outputs;
  for (const Path path : written)
    outputs.insert(is_directory(path, failure) ? path : path.parent_path());
  for (const Path& folder : outputs) create_directories(in_kept(folder, kept), failure);
  std::vector<Path> folders{kept.root};
  for (const auto& entry : files::recursive_directory_iterator(kept.root)) {
    if (!entry.is_symlink() && entry.is_directory()) folders.push_back(entry);
  }
  std::uintmax_t room = std::uintmax_t{256} << 20;
  for (const Path& folder : folders) {
    const Path original = out_of_kept(folder, kept);
    const bool may_be_written =
        place_below(files::current_path(), original) || outputs.contains(original);
    for (const auto& entry : files::directory_iterator(original, failure)) {
      const Path copy = folder / entry.path().filename();
      if (entry.path().filename() == "__pycache__" || exists(symlink_status(copy, failure)))
        continue;
      const bool is_link = entry.is_symlink(failure);
      const std::uintmax_t bytes =
          entry.file_size(failure);  // the greatest number, unless a file's
      if (may_be_written && !is_link && bytes <= room / 4) {
        if (copy_file(entry, copy, failure)) room -= bytes;
        // Or `make` would take tonight's files for newer than the kept ones.
        last_write_time(copy, entry.last_write_time(failure), failure);
      } else if (!written.contains(entry.path()) &&
                 (!may_be_written || is_link || !entry.is_regular_file(failure) ||
                  tonight.read.contains(entry.path()))) {
        // A link to a neighbour, as a library's short name is, must lead to the kept one.
        create_symlink(is_link ? read_symlink(entry, failure) : entry.path(), copy, failure);
      }
    }
  }
}

}  // namespace

void add_commands(Listing& listing, std::vector<Program> programs, const ListRequest& request) {
  fill_kept_folders(request);
  for (Program& program : programs) {
    place_program(program, listing, request);
    listing.cases.push_back(program.whole);
  }
  add_programs(listing, std::move(programs), request);
}

}  // namespace kerf::command
