#pragma once

#include <span>
#include <string_view>

namespace cellar::admin {

struct ConsoleFile {
  std::string_view name;
  std::string_view text;
};

// Those in console/, which the build makes into a source file.
std::span<const ConsoleFile> ConsoleFiles();

}  // namespace cellar::admin
