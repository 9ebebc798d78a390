#pragma once

#include "worker/measure/outputs.hpp"
