// Spells a recorded launch's arguments as a suite's.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/yaml/writing.hpp"
#include "sources/capture/record/record.hpp"
#include "sources/suite/parse/array.hpp"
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

struct SuiteArgument {
  YamlEntries entries;
  YamlEntries check;  // `expect` and `tolerance`, which an array whose values vary loses
  std::string name;
};

// `kernel` is what could be read of the source. Throws Error if the launch cannot be replayed.
std::vector<SuiteArgument> spell_arguments(const Launch& launch,
                                           const std::optional<suite::KernelSignature>& kernel,
                                           const std::string& case_name, DataFiles& files);

}  // namespace kerf::capture
