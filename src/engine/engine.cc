#include "engine/engine.h"

#include "base/error.h"

namespace cellar {

void ThrowTableNotFound(const TableName& table) {
  throw Error(Code::kTableNotFound, "table does not exist: {}", Quoted(table.text()));
}

void ThrowNamespaceNotFound(std::string_view name) {
  throw Error(Code::kNamespaceNotFound, "namespace does not exist: {}", Quoted(name));
}

}  // namespace cellar
