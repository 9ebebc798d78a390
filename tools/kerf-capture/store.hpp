// What this process records, and the folder that it goes to.
#pragma once

#include <unistd.h>

#include <fstream>
#include <functional>
#include <map>
#include <mutex>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/selection.hpp"
#include "objects.hpp"
#include "sources/capture/record/record.hpp"

namespace kerf::capture {

// Each function may be called from any thread, and throws Error.
class Store {
 public:
  explicit Store(Path folder)
      : folder_(std::move(folder)),
        request_(read_record<Request>(folder_ / "request")),
        totals_(*static_cast<Totals*>(map_shared(folder_ / "totals", sizeof(Totals)))) {
    ++totals_.loaders;
  }

  const Path& folder() const { return folder_; }
  const Request& request() const { return request_; }
  Totals& totals() const { return totals_; }

  // A configuration's counters, which are null beyond the limit, and whether it is wanted.
  using Known = std::pair<Counters*, bool>;

  // `describe` is called for a configuration that this process has not seen.
  Known configuration(const std::string& key, const std::function<Configuration()>& describe) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = configurations_.find(key); known != configurations_.end())
      return known->second;
    const Configuration configuration = describe();
    const Path file = folder_ / (key + ".configuration");
    const std::uint64_t order = exists(file) ? 0 : ++totals_.configurations;
    if (order > most_configurations) return configurations_[key];
    auto* counters =
        static_cast<Counters*>(map_shared(folder_ / (key + ".counters"), sizeof(Counters)));
    if (order > 0) {
      counters->order = order;
      write_record(file, configuration);
    }
    return configurations_[key] = {counters,
                                   compile_filter(request_.kernels)(configuration.kernel)};
  }

  // Equal contents are stored once, and zeros take no room. Returns the file's name.
  std::string keep_data(std::string_view bytes) {
    constexpr std::size_t block_bytes = 1 << 16;
    static const std::string zeros(block_bytes, '\0');
    std::vector<std::string_view> blocks;
    for (std::size_t at = 0; at < bytes.size(); at += block_bytes) {
      const std::string_view block = bytes.substr(at, block_bytes);
      if (!zeros.starts_with(block)) blocks.push_back(block);
    }
    if (blocks.empty()) return {};
    std::string name = fmt::format("{:016x}.data", std::hash<std::string_view>()(bytes));
    if (exists(folder_ / name)) return name;

    const std::uint64_t room = std::min(blocks.size() * block_bytes, bytes.size()) + header_bytes;
    if (totals_.bytes.fetch_add(room) + room > request_.most_bytes) {
      totals_.bytes -= room;
      throw Error("its arrays do not fit into the --limit of {}{}",
                  format_bytes(static_cast<double>(request_.most_bytes)),
                  request_.is_limited_by_disk ? ", which is half of the disk's free space" : "");
    }
    const Path draft = folder_ / fmt::format("{}.draft", gettid());
    std::ofstream file(draft, std::ios::binary);
    for (const std::string_view block : blocks) {
      file.seekp(std::streamoff{header_bytes} + (block.data() - bytes.data()));
      file << block;
    }
    file.close();
    if (!file) {
      const std::string cause = system_error_text();
      remove(draft);
      throw Error("its arrays cannot be written: {}", cause);
    }
    resize_file(draft, header_bytes + bytes.size());
    rename(draft, folder_ / name);
    return name;
  }

 private:
  Path folder_;
  Request request_;
  Totals& totals_;
  std::mutex mutex_;
  std::map<std::string, Known> configurations_;
};

// Counts and times a dispatch, and records it if it was asked for.
// Has the effect and the result of clEnqueueNDRangeKernel, whatever becomes of the record.
cl_int watch_dispatch(Store& store, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      const std::size_t* offset, const std::size_t* global,
                      const std::size_t* local, cl_uint wait_count, const cl_event* waits,
                      cl_event* wanted) noexcept;

}  // namespace kerf::capture
