#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cellar {

struct Setting {
  std::string key;
  std::vector<std::string> values;  // Spelled as on a command line.
  std::string origin;               // Where it was set, for a message.
};

// A TOML file's top-level keys. Throws kInvalidArgument.
std::vector<Setting> ReadConfigFile(const std::filesystem::path& path);

}  // namespace cellar
