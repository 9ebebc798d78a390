#include "store/format.hpp"

#include "results_schema.sql.hpp"

namespace kerf {

Format current_format() { return {.schema = embedded::results_schema_sql, .migrations = {}}; }

}  // namespace kerf
