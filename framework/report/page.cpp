#include "report/page.hpp"

#include <cstddef>
#include <string_view>
#include <utility>

#include "chart_library.js.hpp"
#include "page.css.hpp"
#include "page.html.hpp"
#include "page.js.hpp"

namespace kerf {

std::string report_page(const Overview& overview) {
  // In JSON a '<' can only be part of a string. Without any, no name can end the script element.
  std::string data;
  for (const char letter : page_data(overview)) letter == '<' ? data += "\\u003c" : data += letter;

  // In the order in which page.html has them. What is filled in is never searched for a slot.
  const std::pair<std::string_view, std::string_view> slots[]{
      {"/* page.css */", embedded::page_css},
      {"/* data */", data},
      {"/* Chart.js */", embedded::chart_library_js},
      {"/* scripts */", embedded::page_js}};
  std::string page;
  std::string_view rest = embedded::page_html;
  for (const auto& [slot, filling] : slots) {
    const std::size_t at = rest.find(slot);
    page.append(rest.substr(0, at)).append(filling);
    rest.remove_prefix(at + slot.size());
  }
  return page.append(rest);
}

}  // namespace kerf
