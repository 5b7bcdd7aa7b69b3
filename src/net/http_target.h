#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cellar::net {

// The pieces between separators. There is always at least one.
std::vector<std::string_view> Split(std::string_view text, char separator);

// Gives any byte, whether or not the result is UTF-8, and a space for `+`. Throws kInvalidArgument.
std::string PercentDecode(std::string_view text);
// For one segment of a path.
std::string PercentEncode(std::string_view bytes);

// A request's path and query. It borrows the text.
class HttpTarget {
 public:
  explicit HttpTarget(std::string_view text);

  // Without its first slash, and not yet decoded.
  [[nodiscard]] std::string_view path() const { return path_; }

  // These decode the values. The second throws kInvalidArgument if there are several.
  [[nodiscard]] std::vector<std::string> Parameters(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> Parameter(std::string_view name) const;
  // As written.
  [[nodiscard]] std::vector<std::string_view> ParameterNames() const;

 private:
  std::string_view path_;
  std::string_view query_;
};

}  // namespace cellar::net
