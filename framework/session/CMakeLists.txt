kerf_add_library(session PUBLIC kerf_capture_record kerf_report kerf_tuning
                 PRIVATE kerf_builds kerf_capture_suite kerf_compile kerf_explain kerf_gbench kerf_git
                         Boost::headers)

# What a new plugin starts as.
kerf_embed(kerf_session ../sdk/template/CMakeLists.txt ../sdk/template/kernel.cl
           ../sdk/template/plugin.cpp)
