#include "results/builds/build.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <memory>
#include <sstream>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/system/build_files.hpp"

namespace kerf {
namespace {

std::string digest_of(std::istream& stream) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(EVP_MD_CTX_new(),
                                                                      EVP_MD_CTX_free);
  std::array<unsigned char, 32> digest{};
  if (EVP_DigestInit(state.get(), EVP_sha256()) != 1) throw Error("OpenSSL has no SHA-256");
  std::vector<char> block(std::size_t{1} << 16);
  while (stream.read(block.data(), std::ssize(block)).gcount() > 0)
    EVP_DigestUpdate(state.get(), block.data(), stream.gcount());
  EVP_DigestFinal(state.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

BuildFile describe_file(const std::string& path) {
  std::error_code failure;
  const Path real = std::filesystem::canonical(path, failure);
  if (is_directory(real, failure)) return {path, BuildFile::Kind::folder};
  const std::uintmax_t bytes = file_size(real, failure);
  std::ifstream content;
  if (!failure) content.open(real, std::ios::binary);
  if (!content.is_open()) throw Error("{} is no longer a file that can be read", path);
  // Hashing a toolkit's libraries would take seconds, and their full names hold their versions.
  constexpr std::uintmax_t most_hashed = std::uintmax_t{16} << 20;
  const bool is_systems = is_system_library(real);
  if (is_systems && bytes > most_hashed)
    return {path, BuildFile::Kind::left, fmt::format("{} {}", real.filename().string(), bytes)};
  return {path,
          is_systems || bytes > limits::kept_file_bytes ? BuildFile::Kind::left
                                                        : BuildFile::Kind::copied,
          digest_of(content)};
}

}  // namespace

bool Build::has(const BuildFile& file) const {
  return file.kind == BuildFile::Kind::folder ||
         std::ranges::any_of(files, [&](const BuildFile& own) {
           return own.digest == file.digest &&
                  Path(own.path).filename() == Path(file.path).filename();
         });
}

std::string sha256(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  return digest_of(stream);
}

const BuildFile& BuildReader::file(const std::string& path) {
  const auto found = known_.find(path);
  return found != known_.end() ? found->second : known_[path] = describe_file(path);
}

Build BuildReader::build(const std::string& own_file, const std::set<std::string>& others,
                         const std::set<std::string>& not_to_copy) {
  Build build{std::filesystem::current_path(), {file(own_file)}};
  if (build.files[0].kind != BuildFile::Kind::copied)
    throw Error("{} is above the limit of {} MiB", own_file, limits::kept_file_bytes >> 20);
  for (const std::string& path : others) {
    if (path == own_file) continue;
    BuildFile& added = build.files.emplace_back(file(path));
    if (added.kind == BuildFile::Kind::copied && not_to_copy.contains(path))
      added.kind = BuildFile::Kind::left;
  }
  std::uintmax_t bytes = 0;
  for (BuildFile& each : build.files) {
    if (each.kind != BuildFile::Kind::copied) continue;
    std::error_code gone;
    bytes += std::filesystem::file_size(each.path, gone);
    if (bytes > limits::kept_build_bytes) each.kind = BuildFile::Kind::left;
  }
  return build;
}

}  // namespace kerf
