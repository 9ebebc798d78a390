file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kerf_store STATIC ${sources})
target_link_libraries(kerf_store PUBLIC kerf_core PRIVATE SQLiteCpp SQLite::SQLite3)
kerf_embed(kerf_store ${PROJECT_SOURCE_DIR}/results_schema.sql)
