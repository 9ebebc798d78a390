add_library(kerf_sdk INTERFACE)
add_library(kerf::sdk ALIAS kerf_sdk)
target_include_directories(kerf_sdk INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)
target_compile_features(kerf_sdk INTERFACE cxx_std_20)
