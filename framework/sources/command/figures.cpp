// The numbers that a program reports itself.
#include <algorithm>
#include <cmath>

#include "base/comparison.hpp"
#include "base/error.hpp"
#include "base/order_statistics.hpp"
#include "base/program_cases.hpp"
#include "base/system/text_file.hpp"
#include "sources/command/program.hpp"

namespace kerf::command {
namespace {

double pick(const FigurePattern& figure, const std::string& printed) {
  std::vector<double> numbers;
  for (const std::string& match : first_groups(figure.pattern, printed)) {
    const std::string text = trimmed(match);
    const auto number = parse_number<double>(text.substr(text.starts_with('+') ? 1 : 0));
    if (!number || !std::isfinite(*number)) {
      throw Error("the pattern of the figure '{}' finds '{}', which is no plain number{}",
                  figure.metric.name, shortened(text, 60),
                  text.find(',') == text.npos ? "" : "; try LC_ALL=C in `env`");
    }
    numbers.push_back(*number);
  }
  if (numbers.empty())
    throw Error("the pattern of the figure '{}' finds nothing in its output", figure.metric.name);
  return median(std::move(numbers));
}

void add_figure(Metric figure, ProgramRun& run) {
  if (figure.name == time_metric || figure.name == enqueue_metric || figure.name == calls_metric ||
      find_own_metric(figure.name) != nullptr)
    figure.name.insert(0, "counter:");
  if (std::ranges::count(run.figures, figure.name, &Metric::name) == 0)
    run.figures.push_back(std::move(figure));
}

// A program may print any JSON, so one that only looks like a report costs it no more than that.
std::vector<ImportedLaunch> benchmarks_in(const std::string& text, ProgramRun& run) {
  if (text.find("\"benchmarks\"") == text.npos && text.find("\"value\"") == text.npos) return {};
  try {
    return parse_google_benchmark(text).value_or(BenchmarkFile()).launches;
  } catch (const Error& error) {
    run.warnings.push_back(fmt::format("its report cannot be read: {}", error.what()));
    return {};
  }
}

}  // namespace

void read_figures(const Program& program, const std::string& printed,
                  const std::vector<std::string>& reports, ProgramRun& run) {
  for (const FigurePattern& figure : program.figures) {
    Metric metric = figure.metric;
    metric.value = pick(figure, with_line_feeds(printed));
    add_figure(metric, run);
  }
  for (const std::string& text : program.figures.empty() ? reports : std::vector<std::string>()) {
    for (const ImportedLaunch& each : benchmarks_in(text, run)) {
      if (each.outcome.status == Status::failed)
        throw Error("it reports that {} failed: {}", each.case_name, each.outcome.message);
      const auto time = time_on(each.outcome.clock, medians_of(each.samples));
      if (each.figure) add_figure(*each.figure, run);
      if (!each.figure && time) add_figure({each.case_name, "ns", Better::lower, *time}, run);
    }
  }
}

}  // namespace kerf::command
