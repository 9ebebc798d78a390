#include "compile/ptxas_log.hpp"
