#include "base/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace kerf {
namespace {

std::string single_spaced(std::string_view text) {
  std::string spaced(text);
  std::replace_if(
      spaced.begin(), spaced.end(), [](char byte) { return byte == '\0' || byte == '\t'; }, ' ');
  std::vector<std::string> words = split(trimmed(spaced), ' ');
  std::erase(words, "");
  return join(words, " ");
}

// PoCL writes "pthread-skylake-avx512-MODEL", and "cpu-..." from 4.0 on. The words in the middle
// are LLVM's name for the processor, which changes when LLVM learns a new one.
std::string pocl_model(std::string name) {
  const bool one_thread = name.starts_with("basic-") || name.starts_with("cpu-minimal-");
  if (!one_thread && !name.starts_with("pthread-") && !name.starts_with("cpu-")) return name;
  const std::size_t plain = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-");
  name.erase(0, name.rfind('-', plain) + 1);
  return one_thread ? name + " (one thread)" : name;
}

// Mesa writes "llvmpipe (LLVM 15.0.6, 256 bits)" and "MODEL (navi21, LLVM 15.0.6, DRM 3.49, ...)".
std::string mesa_model(const std::string& name) {
  const std::size_t open = name.rfind(" (");
  const bool versions =
      open != std::string::npos &&
      (name.find("LLVM", open) != std::string::npos || name.find("DRM", open) != std::string::npos);
  return versions ? name.substr(0, open) : name;
}

}  // namespace

std::string pci_text(unsigned domain, unsigned bus, unsigned device) {
  return fmt::format("{:04x}:{:02x}:{:02x}.0", domain, bus, device);
}

std::string uuid_text(const std::array<unsigned char, 16>& bytes) {
  if (bytes == std::array<unsigned char, 16>{}) return {};
  std::string text;
  for (const unsigned char byte : bytes) text += fmt::format("{:02x}", byte);
  for (const std::size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
  return text;
}

bool is_same_card(const Card& left, const Card& right) {
  return (!left.pci.empty() && left.pci == right.pci) ||
         (!left.uuid.empty() && left.uuid == right.uuid);
}

std::string device_name(const DeviceId& id) {
  if (id.backend == import_backend) return id.model;
  const std::string ordinal = id.ordinal > 1 ? fmt::format(" #{}", id.ordinal) : "";
  return fmt::format("{}{} [{}/{}]", id.model, ordinal, id.backend, id.driver_family);
}

std::string driver_family(std::string_view platform_name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> known{
      {{"portable computing language", "pocl"},
       {"nvidia", "nvidia"},
       {"llvmpipe", "lavapipe"},
       {"intel open-source", "anv"},
       {"intel", "intel"},
       {"amd", "amd"},
       {"rusticl", "rusticl"},
       {"clover", "clover"},
       {"oclgrind", "oclgrind"}}};
  std::string name = lower_case(single_spaced(platform_name));
  for (const auto& [start, family] : known) {
    if (name.starts_with(start)) return std::string(family);
  }
  std::replace(name.begin(), name.end(), ' ', '-');
  return name.empty() ? "unnamed" : valid_utf8(name);
}

std::string normalised_model(std::string_view family, std::string_view reported_name) {
  std::string name = single_spaced(reported_name);
  if (family == "pocl") name = pocl_model(name);
  if (family == "rusticl" || family == "clover" || family == "lavapipe" || family == "radv")
    name = mesa_model(name);
  return name.empty() ? "unnamed" : valid_utf8(name);
}

bool matches(const Device& device, std::string_view text) {
  return contains_ignoring_case(device.reported_name, text) ||
         contains_ignoring_case(device.driver_name, text) ||
         contains_ignoring_case(device.driver_version, text) ||
         contains_ignoring_case(device_name(device.id), text);
}

}  // namespace kerf
