// Keeps the secrets among a process's variables out of the texts that are stored and published.
#pragma once

#include <string>

#include "base/system/environment.hpp"

namespace kerf {

// By its name, as X_TOKEN, or by its value: a long run of letters and digits, or a URL's password.
bool is_secret(const std::string& name, const std::string& value);

// The value, or for a secret a mark that tells two values apart and is too short to give one away.
std::string storable_value(const std::string& name, const std::string& value);

// Puts ${NAME} in the place of each secret's value.
void hide_secrets(std::string& text, const Environment& environment);

// A command line without the values of secret variables and options; any other source as it is.
std::string storable_source(std::string source, const Environment& environment);

}  // namespace kerf
