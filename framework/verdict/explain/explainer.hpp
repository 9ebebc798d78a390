// Gathers what differs between the two results of a comparison.
#pragma once

#include <optional>

#include "base/explanation.hpp"
#include "base/system/caller.hpp"
#include "results/builds/build_folder.hpp"
#include "results/history/pins.hpp"
#include "worker/compile/code_texts.hpp"

namespace kerf {

class Explainer {
 public:
  // The first three must outlive it.
  Explainer(const Caller& caller, Database& database, const HistoryIndex& index,
            BuildFolder builds);

  // `run` is the judged one. A comparison of `kerf ab` finds its sides there.
  Explanation explain(const Comparison& comparison, RunId run, bool with_assembly);

 private:
  struct Stored {
    Run run;
    Result result;
  };

  Stored stored(ResultId id);
  std::pair<ResultId, ResultId> sides_of(const Comparison& comparison, RunId run);
  void add_code(const Stored& old, const Stored& fresh, Explanation& found);
  void add_build_files(const Stored& old, const Stored& fresh, CodeTexts::Files& before,
                       CodeTexts::Files& after, Explanation& found);
  void add_assembly(const Result& old, const Result& fresh, Explanation& found) const;
  void add_commits(const Run& old, const Run& fresh, Explanation& found) const;

  const Caller& caller_;
  Database& database_;
  const HistoryIndex& index_;
  BuildFolder builds_;
  std::array<CodeTexts, 2> texts_;
  std::optional<Pins> pins_;
};

}  // namespace kerf
