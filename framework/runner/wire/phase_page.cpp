#include "runner/wire/phase_page.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include "base/error.hpp"

namespace kerf {
namespace {

// Sealed, since a worker that shrank the file would crash kerf at its next look.
Descriptor make_shared_byte() {
  Descriptor file(memfd_create("kerf-phase", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file.is_open() || ftruncate(file.get(), 1) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0) {
    throw Error("cannot make shared memory for a worker: {}", system_error_text());
  }
  return file;
}

}  // namespace

PhasePage::PhasePage() : PhasePage(make_shared_byte()) {}

PhasePage::PhasePage(Descriptor shared) : shared_(std::move(shared)) {
  void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED, shared_.get(), 0);
  if (page == MAP_FAILED)
    throw Error("cannot map a worker's shared memory: {}", system_error_text());
  byte_ = static_cast<std::uint8_t*>(page);
}

PhasePage::~PhasePage() { munmap(const_cast<std::uint8_t*>(byte_), 1); }

}  // namespace kerf
