// Makes a suite's arguments of a recorded dispatch's.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sources/capture/record/record.hpp"
#include "sources/suite/parse/array.hpp"
#include "sources/suite/parse/model.hpp"
#include "sources/suite/parse/signatures.hpp"

namespace kerf::capture {

// Turns the layer's data files into .npy files in `folder`/data, each once.
class DataFiles {
 public:
  DataFiles(Path records, Path folder) : records_(std::move(records)), folder_(std::move(folder)) {}

  // From the suite's folder. A new one is named after `stem`.
  std::string npy(const std::string& data, const suite::DataType& type,
                  const suite::Dimensions& shape, const std::string& stem);
  suite::Array read(const std::string& name) const;

 private:
  Path records_;
  Path folder_;
  std::map<std::string, Path> moved_;
  std::map<std::pair<std::string, std::string>, std::string> names_;  // by data file and header
};

// `kernel` is what could be read of the source. Throws Error if the dispatch cannot be replayed.
std::vector<suite::Argument> suite_arguments(const Dispatch& dispatch,
                                             const std::optional<suite::KernelSignature>& kernel,
                                             const std::string& case_name, DataFiles& files);

std::vector<suite::Written> written_sizes(const std::vector<std::size_t>& sizes);

}  // namespace kerf::capture
