#pragma once

#include <string>
#include <string_view>

namespace cellar {

constexpr std::string_view kDefaultNamespace = "default";
// Always listed and never writable, as tools that know HBase expect.
constexpr std::string_view kSystemNamespace = "hbase";

// Throws kInvalidArgument.
void ValidateNamespaceName(std::string_view name);

// A legal table name. The constructors throw kInvalidArgument.
class TableName {
 public:
  // An empty namespace is the default one.
  TableName(std::string_view name_space, std::string_view qualifier);

  // From `qualifier` or `namespace:qualifier`.
  static TableName Parse(std::string_view text);

  [[nodiscard]] std::string_view name_space() const;
  [[nodiscard]] std::string_view qualifier() const { return std::string_view(text_).substr(text_.find(':') + 1); }
  // Leaves out the default namespace.
  [[nodiscard]] const std::string& text() const { return text_; }

  bool operator==(const TableName&) const = default;

 private:
  std::string text_;
};

}  // namespace cellar
