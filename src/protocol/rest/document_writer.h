#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/spool.h"
#include "model/schema.h"
#include "protocol/rest/format.h"

namespace cellar::rest {

// Writes a reply other than a cell set, as JSON or XML. An object's fields must come before its lists. Whatever bytes
// it is given, the result is well formed: those that the format cannot hold are shown as \xNN.
class DocumentWriter {
 public:
  static std::unique_ptr<DocumentWriter> Make(Format format, Spool& out);
  virtual ~DocumentWriter() = default;

  // Only XML shows the tag.
  virtual void BeginObject(std::string_view tag) = 0;
  virtual void EndObject() = 0;

  // XML leaves out a field whose name cannot be an attribute's.
  virtual void Field(std::string_view name, std::string_view text) = 0;
  virtual void Field(std::string_view name, int64_t number) = 0;

  // XML shows the name only of a wrapped list.
  virtual void BeginList(std::string_view name, bool wrapped) = 0;
  virtual void TextItem(std::string_view tag, std::string_view text) = 0;
  virtual void EndList() = 0;

  virtual void Map(std::string_view name, const Attributes& entries) = 0;
};

// Safe as part of one line of a plain text reply.
std::string PlainText(std::string_view bytes);

}  // namespace cellar::rest
