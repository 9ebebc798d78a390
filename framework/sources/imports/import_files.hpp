// From the FILE arguments of `kerf import` to what they hold.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/system/caller.hpp"
#include "sources/imports/file.hpp"

namespace kerf {

struct ImportFile {
  std::string path;
  Date date;  // the one that it states; else when it was written, or now if that was today
  BenchmarkFile content;
};

// In the order given, and a folder's files by date. Warns of each that is left out: one with no
// benchmark, and a folder's files of other kinds. Throws Error if one is damaged, or none is left.
std::vector<ImportFile> read_import_files(const std::vector<std::string>& paths,
                                          std::optional<DateOrder> order, const Caller& caller);

// The newest stored result with a time, for a case's name and a device as a file names it.
using NewestResult = std::function<std::optional<Result>(const std::string&, const std::string&)>;

// A name belongs to whoever has stored a time under it. The same name from another source, or of
// another statistic, gets that as a last parameter; but a series of means gets the mean, and not
// the median. Each launch has its device by now.
void assign_series(std::span<ImportFile> files, const NewestResult& newest);

// Equal for the same measurements going to the same series, however the files were saved or named.
// Each launch has its device by now.
std::string import_key(std::span<const ImportFile> files, const std::string& testbed);

// What is checked out now says nothing of a file that is not.
bool is_fresh(Date date);

}  // namespace kerf
