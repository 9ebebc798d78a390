#include "runners.hpp"

#include <yaml-cpp/yaml.h>

#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kerf::test {
namespace {

namespace fs = std::filesystem;

YAML::Node recipe(const std::string& file) {
  return YAML::LoadFile(KERF_SOURCE_DIR "/examples/ci/" + file);
}

// Replaces each ${{ NAME }}, and throws on one that is not in `known`.
Environment expanded(const YAML::Node& mapping, const Environment& known = {}) {
  Environment values;
  for (const auto& entry : mapping) {
    auto text = entry.second.as<std::string>();
    for (std::size_t at = 0; (at = text.find("${{ ")) != text.npos;) {
      const std::size_t end = text.find(" }}", at);
      text.replace(at, end + 3 - at, known.at(text.substr(at + 4, end - at - 4)));
    }
    values[entry.first.as<std::string>()] = text;
  }
  return values;
}

bool step_runs(const YAML::Node& step, bool failed, const Path& workspace) {
  if (!step["if"]) return !failed;
  const auto condition = step["if"].as<std::string>();
  if (condition == "always()" || condition == "${{ !cancelled() }}") return true;
  if (condition == "always() && hashFiles('kerf.db') != ''") return exists(workspace / "kerf.db");
  throw Error("this runner does not know the condition {}", condition);
}

void record(JobOutcome& job, const Outcome& step) {
  job.log += step.out + step.err;
  if (job.code == 0) job.code = step.code;
}

void copy_if_present(const Path& from, const Path& to) {
  if (!exists(from)) return;
  fs::create_directories(to.parent_path());
  fs::copy(from, to, fs::copy_options::overwrite_existing | fs::copy_options::recursive);
}

}  // namespace

Outcome Runners::shell(const std::string& folder, const std::string& script,
                       Environment variables) const {
  variables["PATH"] =
      Path(kerf_path()).parent_path().string() + ":" + current_environment()["PATH"];
  return execute({"bash", "-ec", "cd " + folder + "\n" + script}, variables);
}

void Runners::start_job() {
  ++jobs_;
  for (const char* folder : {"work", "artifacts"}) fs::remove_all(path(folder));
  for (const char* folder : {"work", "artifacts", "cache"}) fs::create_directory(path(folder));
}

void Runners::check_out() const { ASSERT_EQ(shell("work", "git clone -q ../origin .").code, 0); }

void Runners::publish(const std::string& file) const {
  copy_if_present(path("work/" + file), path("artifacts/" + file));
}

void Runners::use_action(const std::string& action, const Environment& inputs) const {
  if (action == "actions/checkout") return check_out();
  if (action == "actions/upload-artifact") {
    for (const std::string& file : split(trimmed(inputs.at("path")), '\n')) publish(file);
    return;
  }
  const Words files = split(trimmed(inputs.at("path")), '\n');
  if (action == "actions/cache/save") {  // a key is written once
    const Path entry = path("cache/" + inputs.at("key") + ".entry");
    if (exists(entry)) return;
    for (const std::string& file : files) copy_if_present(path("work/" + file), entry / file);
  } else if (action == "actions/cache/restore") {  // the newest comes last
    const std::set<Path> entries(fs::directory_iterator(path("cache")), {});
    for (const Path& entry : entries) {
      if (cache_works && entry.filename().string().starts_with(inputs.at("restore-keys")))
        copy_if_present(entry, path("work"));
    }
  } else {
    throw Error("this runner does not know the action {}", action);
  }
}

JobOutcome Runners::github(const std::string& file, const Environment& settings) {
  start_job();
  const YAML::Node workflow = recipe(file);
  Environment known{{"github.run_id", std::to_string(1000 + jobs_)},
                    {"github.run_attempt", "1"},
                    {"inputs.accept", variable(settings, "ACCEPT").value_or("")},
                    {"inputs.start", variable(settings, "START").value_or("")}};
  Environment variables = expanded(workflow["env"], known);
  for (const auto& [name, value] : variables) known["env." + name] = value;
  variables["DEVICE"] = "pocl";
  variables["GITHUB_RUN_NUMBER"] = std::to_string(jobs_);
  variables["GITHUB_STEP_SUMMARY"] = path("artifacts/summary");
  JobOutcome job;
  for (const YAML::Node& step : workflow["jobs"].begin()->second["steps"]) {
    if (!step_runs(step, job.code != 0, path("work"))) continue;
    if (step["uses"]) {
      use_action(split(step["uses"].as<std::string>(), '@').at(0), expanded(step["with"], known));
      continue;
    }
    Environment own = expanded(step["env"], known);
    own.insert(variables.begin(), variables.end());
    const std::string options = step["shell"] ? "set -o pipefail\n" : "";
    record(job, shell("work", options + step["run"].as<std::string>(), own));
  }
  return job;
}

std::string Runners::script_of(const std::string& file, const std::string& job) {
  const YAML::Node jobs = recipe(file);
  if (!jobs["jobs"]) return join(jobs[job]["script"].as<Words>(), "\n");
  std::string script;
  for (const YAML::Node& step : jobs["jobs"][job]["steps"])
    script += step["run"].as<std::string>("");
  return script;
}

JobOutcome Runners::gitlab(const std::string& name, const Environment& settings) {
  start_job();
  check_out();
  const YAML::Node definition = recipe("gitlab-ci.yml")[name];
  Environment variables = settings;
  variables.insert({{"DEVICE", "pocl"},
                    {"CI_JOB_ID", std::to_string(jobs_)},
                    {"CI_MERGE_REQUEST_DIFF_BASE_SHA", "HEAD^"}});
  variables.merge(expanded(definition["variables"]));
  const auto list = [](const YAML::Node& node) { return node ? node.as<Words>() : Words(); };
  const auto run_script = [&](const char* key) {
    return shell("work", "set -o pipefail\n" + join(list(definition[key]), "\n"), variables);
  };
  const Words cached = definition["cache"] ? list(definition["cache"]["paths"]) : Words();
  for (const std::string& file : cached) {
    if (cache_works) copy_if_present(path("cache/" + file), path("work/" + file));
  }

  JobOutcome job;
  record(job, run_script("script"));
  const Outcome after = run_script("after_script");
  EXPECT_EQ(after.code, 0) << after;  // GitLab would not tell

  const auto is_kept = [&](const char* key) {
    return job.code == 0 || definition[key]["when"].as<std::string>("") == "always";
  };
  // Runners before 18.11 save a cache even if it has no file.
  if (!cached.empty() && is_kept("cache")) std::filesystem::remove_all(path("cache/" + cached[0]));
  for (const std::string& file : cached) {
    if (is_kept("cache")) copy_if_present(path("work/" + file), path("cache/" + file));
  }
  if (is_kept("artifacts")) {
    for (const std::string& file : list(definition["artifacts"]["paths"])) publish(file);
    publish(definition["artifacts"]["reports"]["junit"].as<std::string>());
  }
  for (const auto& other : recipe("gitlab-ci.yml")) {
    if (job.code == 0 && list(other.second["needs"]) == Words{name} &&
        other.second["rules"][0]["if"].as<std::string>().starts_with("$CI_"))
      record(job, shell("artifacts", join(list(other.second["script"]), "\n")));
  }
  return job;
}

}  // namespace kerf::test
