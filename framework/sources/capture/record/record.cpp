#include "sources/capture/record/record.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace kerf::capture {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, kernels, dispatches, most_bytes, is_limited_by_disk)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Configuration, key, kernel, device, device_macros, program,
                                   options, offset, global, local, refusal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Argument, kind, name, type, is_pointer, bytes, value, within,
                                   offset, before, after, sides, edge, is_linear, is_normalized)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dispatch, key, number, has_ended, arguments)

// Allocated, since a store into a hole of a full disk would be a signal.
void* map_shared(const Path& file, std::size_t bytes) {
  const Descriptor opened(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (opened.is_open()) errno = posix_fallocate(opened.get(), 0, static_cast<off_t>(bytes));
  if (opened.is_open() && errno == 0) {
    void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, opened.get(), 0);
    if (mapped != MAP_FAILED) return mapped;
  }
  throw Error("cannot write {}: {}", file.string(), system_error_text());
}

void read_shared(const Path& file, void* place, std::size_t bytes) {
  if (exists(file)) read_file(file, bytes).copy(static_cast<char*>(place), bytes);
}

// In CBOR, whose texts may hold any bytes.
template <class Record>
void write_record(const Path& file, const Record& record) {
  std::string bytes;
  nlohmann::json::to_cbor(record, bytes);
  replace_file(file, bytes);
}

template <class Record>
Record read_record(const Path& file) {
  try {
    return nlohmann::json::from_cbor(read_file(file, std::size_t{64} << 20)).template get<Record>();
  } catch (const nlohmann::json::exception& error) {
    throw Error("{} is damaged: {}", file.string(), error.what());
  }
}

template void write_record(const Path&, const Request&);
template void write_record(const Path&, const Configuration&);
template void write_record(const Path&, const Dispatch&);
template Request read_record(const Path&);
template Configuration read_record(const Path&);
template Dispatch read_record(const Path&);

void begin_records(const Path& folder, const Request& request) {
  write_file(folder / "totals", std::string(sizeof(Totals), '\0'));
  write_record(folder / "request", request);
}

void ask_for_records(const Path& folder, Environment& environment) {
  environment[folder_variable] = folder;
  // Or these libraries would build from cached binaries.
  environment["PYOPENCL_NO_CACHE"] = "1";
  environment["OPENCV_OPENCL_CACHE_ENABLE"] = environment["GGML_OPENCL_KERNEL_CACHE_DIR"] = "0";
  environment.erase("CLFFT_CACHE_PATH");
}

}  // namespace kerf::capture
