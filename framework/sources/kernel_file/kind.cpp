// A kernel file, which needs the flags of `kerf exec` to become a suite.
#include "sources/kind.hpp"

#include "base/error.hpp"
#include "base/suite_path.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

class KernelFileKind final : public SourceKind {
  bool claims(const Path& file) const override {
    return file.extension() == ".cl" || is_cuda_path(file.string());
  }
  std::string subject(const Path& file) const override { return "kernel file " + file.string(); }

  void list(Listing& listing, const ListRequest& /*request*/) const override {
    throw Error(
        "{} is a kernel file; time it with `kerf exec {}`, whose --emit-suite writes a suite for "
        "the other commands",
        listing.source, shell_word(listing.source));
  }
};

}  // namespace

const SourceKind& kernel_file_kind() {
  static const KernelFileKind kind;
  return kind;
}

}  // namespace kerf
