kerf_add_library(report PUBLIC kerf_views PRIVATE kerf_search Boost::headers nlohmann_json::nlohmann_json)

find_file(KERF_CHART_JS NAMES chart.min.js PATHS /usr/share/javascript/chart.js
          DOC "Chart.js 3 as one script, which every report embeds")
if(NOT KERF_CHART_JS)
  message(FATAL_ERROR "Chart.js was not found. Install libjs-chart.js, or name the chart.min.js of "
                      "version 3 with -DKERF_CHART_JS=FILE.")
endif()
configure_file(${KERF_CHART_JS} chart_library.js COPYONLY)

# Browsers load no modules from a single file, so the scripts become one. Each uses only those
# before it.
set(scripts
  dom.js format.js data.js route.js table.js widgets.js charts.js history_chart.js launches.js
  changes_view.js cases_view.js matrix_view.js sweep_view.js roofline_view.js tuning_view.js
  explanation.js case_view.js main.js)
list(TRANSFORM scripts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/)
add_custom_command(OUTPUT page.js COMMAND ${CMAKE_COMMAND} -E cat ${scripts} > page.js
                   DEPENDS ${scripts} VERBATIM)
kerf_embed(kerf_report page/page.html page/page.css ${CMAKE_CURRENT_BINARY_DIR}/page.js
           ${CMAKE_CURRENT_BINARY_DIR}/chart_library.js)
