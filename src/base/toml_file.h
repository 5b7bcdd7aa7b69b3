#pragma once

#include <toml++/toml.h>

#include <string>

namespace cellar {

// Throws kInvalidArgument, naming the line.
toml::table ReadTomlFile(const std::string& path);

}  // namespace cellar
