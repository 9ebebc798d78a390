kerf_add_library(store PUBLIC kerf_core PRIVATE SQLiteCpp SQLite::SQLite3)
kerf_embed(kerf_store ${PROJECT_SOURCE_DIR}/results_schema.sql to_version_2.sql to_version_3.sql)
