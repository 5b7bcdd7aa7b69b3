#pragma once

#include <cellar/client.h>

#include <memory>
#include <variant>

namespace cellar::rows {

// Reads the lines of json_writer.h.
class JsonReader {
 public:
  struct End {};
  using Line = std::variant<RowValues, std::vector<Family>, End>;

  JsonReader();
  ~JsonReader();

  // Throws std::invalid_argument.
  Line Read(std::string_view line);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace cellar::rows
