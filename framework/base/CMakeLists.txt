kerf_add_library(core PUBLIC fmt::fmt PRIVATE Boost::headers PkgConfig::pcre2)
target_include_directories(kerf_core PUBLIC ${PROJECT_SOURCE_DIR}/framework)
target_compile_definitions(kerf_core PRIVATE KERF_VERSION="${PROJECT_VERSION}")
