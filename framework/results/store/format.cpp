#include "results/store/format.hpp"

#include "results_schema.sql.hpp"
#include "to_version_2.sql.hpp"

namespace kerf {

Format current_format() {
  return {.schema = embedded::results_schema_sql, .migrations = {embedded::to_version_2_sql}};
}

}  // namespace kerf
