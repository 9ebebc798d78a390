// Everything that kerf prints for people. Each function returns whole lines.
#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/advice.hpp"
#include "base/captured.hpp"
#include "base/comparison.hpp"
#include "base/qualification.hpp"
#include "base/result.hpp"
#include "base/run.hpp"
#include "report/table.hpp"
#include "report/views/matrix.hpp"
#include "report/views/series_history.hpp"

namespace kerf {

std::string devices_text(std::span<const Device> devices);
std::string cases_text(std::span<const Case> cases);
std::string runs_text(std::span<const Run> runs, std::map<RunId, StatusCounts> counts);
std::string advice_text(std::span<const Advice> advice);
std::string noise_text(const NoiseReport& report);

// "run 7 (nightly, main, 3f2a9c01de, 2031-01-31 23:59 UTC)", with no line end.
std::string run_title(const Run& run);

// A line on what the verdicts of `kerf ab` are of.
std::string ab_heading(const Run& run, const std::optional<Qualification>& drivers);

// The message, the last output and the command to debug it.
std::string broken_details(const Run& run, const Result& result);

// All that is known of each broken result, and of each fault that fails the run. Of many results
// with one message and no output, the later ones are only counted.
std::string broken_text(const Run& run, std::span<const Result> results);

// A table for each device, with its title.
std::vector<std::pair<std::string, Table>> result_tables(const Run& run,
                                                         std::span<const Result> results);

// A heading, those tables, and what is broken.
std::string results_text(const Run& run, std::span<const Result> results);

// A column for each parameter, if the results are one family's and differ in several.
std::string sweep_text(std::span<const Result> results);

// A sentence on where the wall time goes: to the device, the host's enqueue, or waiting.
std::string what_dominates(const Times& medians);

// A row for each metric of each result.
std::string metrics_text(std::span<const Result> results);

// What the results are of, with no line end.
std::string results_heading(const Run& run);

// The warnings of ok results, for stderr. One that several cases of a device share is said once.
std::vector<std::string> result_warnings(std::span<const Result> results);

// The shell command that runs one iteration of this result's case.
std::string once_command(const Run& run, const Result& result);

// Worst first. Without `every_row`, metrics other than time show only where they changed, and a
// device that slowed down as a whole takes one row.
std::string comparisons_text(std::span<const Comparison> comparisons, bool every_row);
std::string failing_faults_text(const Run& run);  // a line, or nothing

std::string history_text(std::span<const SeriesHistory> histories);

std::string matrices_text(std::span<const Matrix> matrices);
std::string matrices_markdown(std::span<const Matrix> matrices);

// The list of a captured program's kernels.
std::string captured_text(std::span<const CapturedKernel> kernels);

}  // namespace kerf
