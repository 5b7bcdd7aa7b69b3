#include "model/column_name.h"

#include "base/error.h"

namespace cellar {

Column ColumnOrEmptyQualifier(std::string_view text) {
  const ColumnName name(text);
  return {std::string(name.family), std::string(name.qualifier.value_or(""))};
}

Column OneColumn(std::string_view text) {
  if (!ColumnName(text).qualifier) {
    throw Error(Code::kInvalidArgument,
                "column {} has no ':'; write family:qualifier, or family: for the empty qualifier", Quoted(text));
  }
  return ColumnOrEmptyQualifier(text);
}

}  // namespace cellar
