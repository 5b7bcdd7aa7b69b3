#pragma once

#include <string>
#include <string_view>

namespace cellar {

constexpr std::string_view kDefaultNamespace = "default";
// Always listed and never writable, as tools that know HBase expect.
constexpr std::string_view kSystemNamespace = "hbase";
// Holds Cellar's own tables. It is never listed, and as it is no legal name, no client can reach it.
constexpr std::string_view kInternalNamespace = "cellar_internal";

// Throws kInvalidArgument.
void ValidateNamespaceName(std::string_view name);

// A legal table name. The constructors throw kInvalidArgument.
class TableName {
 public:
  // An empty namespace is the default one.
  TableName(std::string_view name_space, std::string_view qualifier);

  // From `qualifier` or `namespace:qualifier`.
  static TableName Parse(std::string_view text);

  // For names that no client gave, which may be in the internal namespace.
  static TableName Trusted(std::string text);
  static TableName Internal(std::string_view qualifier);

  [[nodiscard]] bool is_internal() const { return name_space() == kInternalNamespace; }
  [[nodiscard]] std::string_view name_space() const;
  [[nodiscard]] std::string_view qualifier() const { return std::string_view(text_).substr(text_.find(':') + 1); }
  // Leaves out the default namespace.
  [[nodiscard]] const std::string& text() const { return text_; }

  bool operator==(const TableName&) const = default;

 private:
  TableName() = default;

  std::string text_;
};

}  // namespace cellar
