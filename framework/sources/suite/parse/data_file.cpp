// The format is specified in NumPy's numpy.lib.format.
#include "sources/suite/parse/data_file.hpp"

#include <algorithm>
#include <bit>
#include <fstream>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "base/yaml/keys.hpp"
#include "sources/suite/parse/limits.hpp"

namespace kerf::suite {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::size_t most_header_bytes = std::size_t{64} << 10;

// With brackets for its parentheses, the header's Python dictionary is YAML.
Layout read_dictionary(std::string text) {
  std::replace(text.begin(), text.end(), '(', '[');
  std::replace(text.begin(), text.end(), ')', ']');
  static const yaml::KeySet known{"a .npy header", {"descr", "fortran_order", "shape"}};
  const auto documents = yaml::load(text, {});
  if (documents.size() != 1) throw Error("its header is damaged");
  const yaml::Keys keys(documents[0], known, nullptr);
  const std::string name = keys.need("descr").is_scalar() ? keys.text("descr") : "a record";
  Layout layout{.big_endian = name.starts_with('>'),
                .fortran_order = keys.need("fortran_order").truth()};
  const auto type = numpy_type(name.substr(layout.big_endian ? 1 : 0));
  if (!type) {
    throw Error("its type is {}, and no plain number; convert it, or save it raw with tofile()",
                shortened(name, 20));
  }
  layout.type = *type;
  for (const yaml::Node& side : keys.need("shape").list()) {
    // Python 2 ends a long integer with L.
    const auto size = parse_number<std::size_t>(side.text().substr(0, side.text().find('L')));
    if (!size || layout.shape.size() == most_dimensions) throw Error("its shape is damaged");
    layout.shape.push_back(*size);
  }
  return layout;
}

std::string in_row_order(const std::string& columns, const Layout& layout) {
  const std::size_t width = layout.type.bytes();
  const std::size_t count = columns.size() / width;
  std::string rows(columns.size(), '\0');
  for (std::size_t from = 0; from < count; ++from) {
    std::size_t to = 0;
    std::size_t rest = from;
    for (const std::size_t side : layout.shape) {
      to = to * side + rest % side;
      rest /= side;
    }
    columns.copy(rows.data() + to * width, width, from * width);
  }
  return rows;
}

Layout layout_of_file(const Path& path, const DataType& raw_type) {
  std::error_code failure;
  const std::size_t bytes = std::filesystem::file_size(path, failure);
  std::ifstream file;
  if (!failure) file.open(path, std::ios::binary);
  if (!file.is_open()) {
    throw Error("it cannot be read: {}", failure ? failure.message() : system_error_text());
  }
  if (bytes > most_data_bytes)
    throw Error("it is above the limit of {}", format_bytes(most_data_bytes));
  std::string start(std::min(bytes, most_header_bytes), '\0');
  file.read(start.data(), static_cast<std::streamsize>(start.size()));
  if (const auto layout = read_npy_header(start, bytes)) return *layout;
  // Such bytes would pass for numbers.
  if (start.starts_with("version https://git-lfs")) {
    throw Error("it is a Git LFS pointer; run `git lfs pull`");
  }
  for (const char* extension : {".npy", ".npz", ".csv", ".tsv", ".txt", ".json", ".png", ".jpg"}) {
    if (lower_case(path.extension().string()) != extension) continue;
    throw Error("it is neither a .npy file nor raw values; save the array with numpy.save");
  }
  if (bytes == 0 || bytes % raw_type.bytes() != 0) {
    throw Error("its {} are no whole number of {} values", counted(bytes, "byte"),
                opencl_name(raw_type));
  }
  if (raw_type.is_struct()) return {raw_type, {bytes / raw_type.bytes()}};
  const bool is_complex = raw_type.kind == DataType::Kind::complex;
  return {{is_complex ? DataType::Kind::real : raw_type.kind, raw_type.lane_bytes},
          {bytes / raw_type.lane_bytes}};
}

Layout stored_layout(const Path& path, const DataType& raw_type) {
  return yaml::Place{.key = path}.blame([&] { return layout_of_file(path, raw_type); });
}

bool lacks_gaps(const Layout& layout, const DataType& type) {
  return type.has_gap && layout.offset > 0 && layout.type.lanes == 1 && !layout.shape.empty() &&
         layout.shape.back() == 3;
}

}  // namespace

std::optional<Layout> read_npy_header(std::string_view start, std::size_t file_bytes) {
  if (!start.starts_with(npy_magic)) return std::nullopt;
  if (start.size() < 12) throw Error("it is cut short");
  const auto byte = [&](std::size_t at) {
    return std::size_t{static_cast<unsigned char>(start[at])};
  };
  if (byte(6) < 1 || byte(6) > 3) throw Error("version {} of the .npy format is unknown", byte(6));
  const std::size_t first = byte(6) == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t at = first; at-- > 8;) length = length << 8 | byte(at);
  if (length > start.size() - first) throw Error("its header is cut short, or damaged");
  Layout layout = read_dictionary(std::string(start.substr(first, length)));
  layout.offset = first + length;
  const std::size_t wanted = count_of(layout.shape, layout.type) * layout.type.bytes();
  if (wanted == 0) throw Error("its array is empty");
  if (wanted != file_bytes - layout.offset) {
    throw Error(
        "its header promises {} of data, and it has {}; it is cut short, or was copied as text",
        counted(wanted, "byte"), file_bytes - layout.offset);
  }
  return layout;
}

Array read_data(std::string file, const Layout& layout) {
  if (file.size() != layout.offset + count_of(layout.shape, layout.type) * layout.type.bytes()) {
    throw Error("a data file changed while it was read");
  }
  file.erase(0, layout.offset);
  const std::size_t width = layout.type.lane_bytes;
  for (std::size_t at = 0; layout.big_endian && at < file.size(); at += width) {
    std::reverse(file.data() + at, file.data() + at + width);
  }
  return {layout.type, layout.fortran_order ? in_row_order(file, layout) : std::move(file)};
}

std::string npy_file(const Array& array, Dimensions shape) {
  const DataType& type = array.type;
  if (!type.is_numpys()) {
    const DataType wider{DataType::Kind::real, type.is_struct() ? 8U : 4U, type.lanes};
    return npy_file(converted(array, wider), std::move(shape));
  }
  const bool is_complex = type.kind == DataType::Kind::complex;
  if (type.lanes > 1 && !is_complex) shape.push_back(type.lanes);
  std::string sides;
  for (const std::size_t side : shape) sides += fmt::format("{},", side);
  std::string header =
      fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({}), }}",
                  static_cast<char>(type.kind), is_complex ? type.bytes() : type.lane_bytes, sides);
  header.append(63 - (header.size() + 10) % 64, ' ').push_back('\n');
  const std::string lead{1, 0, static_cast<char>(header.size() % 256),
                         static_cast<char>(header.size() / 256)};
  return std::string(npy_magic) + lead + header + array.bytes;
}

Layout read_layout(const Path& path, const DataType& raw_type) {
  Layout layout = stored_layout(path, raw_type);
  if (lacks_gaps(layout, raw_type)) layout.shape.back() = raw_type.lanes;
  return layout;
}

Array read_array(const Path& path, const DataType& raw_type) {
  const Layout layout = stored_layout(path, raw_type);
  Array array = read_data(read_file(path, most_data_bytes), layout);
  if (!lacks_gaps(layout, raw_type)) return array;
  const std::size_t lane = array.type.lane_bytes;
  Array padded{array.type};
  padded.bytes.reserve(array.bytes.size() / 3 * 4);
  for (std::size_t at = 0; at < array.bytes.size(); at += 3 * lane)
    padded.bytes.append(array.bytes, at, 3 * lane).append(lane, '\0');
  return padded;
}

}  // namespace kerf::suite
