// Keeps what two executables, interpreters or statistics have measured out of one series.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "base/result.hpp"
#include "sources/imports/file.hpp"

namespace kerf {

// A name belongs to whoever has stored a time under it. The same name from another source, or of
// another statistic, gets that as a last parameter.
class SeriesNames {
 public:
  // The newest stored result with a time, for a case's name and a device as a file names it.
  using Newest = std::function<std::optional<Result>(const std::string&, const std::string&)>;

  explicit SeriesNames(Newest newest) : newest_(std::move(newest)) {}

  // Each launch has its device by now. A series of means gets the mean, and not the median.
  void assign(BenchmarkFile& file);

 private:
  struct Owner {
    std::string source;
    std::string statistic;
  };

  std::optional<Owner>& owner(const std::string& name, const std::string& device);
  void keep_statistic(ImportedLaunch& launch);

  Newest newest_;
  std::map<std::pair<std::string, std::string>, std::optional<Owner>> owners_;
};

}  // namespace kerf
