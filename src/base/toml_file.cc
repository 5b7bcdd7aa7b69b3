#include "base/toml_file.h"

#include <fstream>

#include "base/error.h"

namespace cellar {

toml::table ReadTomlFile(const std::string& path) {
  std::ifstream file(path);
  std::string text;
  // toml++ would seek in the stream, which may be a pipe.
  for (std::string line; std::getline(file, line);) text.append(line).push_back('\n');
  if (!file.eof()) throw Error(Code::kInvalidArgument, "cannot read {}: {}", Quoted(path), LastSystemError());
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Error(Code::kInvalidArgument, "{} line {}: this is not TOML in UTF-8: {}", path, error.source().begin.line,
                error.description());
  }
}

}  // namespace cellar
