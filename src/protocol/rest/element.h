#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <string_view>

#include "base/scalars.h"

namespace cellar::rest {

// A part of a JSON or an XML body. HBase's two forms use the same names, so one reader serves both. Failures are thrown
// as kInvalidArgument.
class Element {
 public:
  using Visitor = absl::FunctionRef<void(const Element&)>;

  virtual ~Element() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;

  // True of a JSON scalar, an XML attribute, and an XML element with no other inside it.
  [[nodiscard]] virtual bool has_text() const = 0;
  [[nodiscard]] virtual std::string_view text() const = 0;
  [[nodiscard]] virtual std::string bytes() const { return ParseBase64(name(), text()); }

  // Visits an object's members, or an XML element's attributes and elements. Only `list_name` may come several
  // times, as each item of an array does. A null counts as no member.
  virtual void ForEachMember(std::string_view list_name, Visitor visit) const = 0;

  // For a member that the reader does not know. Like HBase, it lets an XML attribute pass.
  virtual void RefuseAsUnknown(std::string_view known_names) const = 0;
};

// These parse a body and visit its root.
void ReadJson(std::string_view body, Element::Visitor visit);
void ReadXml(std::string_view body, std::string_view root_name, Element::Visitor visit);

}  // namespace cellar::rest
