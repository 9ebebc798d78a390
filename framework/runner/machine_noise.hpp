#pragma once

#include "base/system/machine.hpp"
