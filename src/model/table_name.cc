#include "model/table_name.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/error.h"
#include "model/limits.h"

namespace cellar {
namespace {

// Bytes beyond ASCII stand for the letters of other scripts.
bool IsWordByte(unsigned char byte) { return absl::ascii_isalnum(byte) || byte == '_' || byte >= 0x80; }

bool HasLegalLength(std::string_view name) { return !name.empty() && name.size() <= kNameBytesMax; }

}  // namespace

void ValidateNamespaceName(std::string_view name) {
  if (name == kInternalNamespace) throw Error(Code::kInvalidArgument, "namespace {} is reserved", Quoted(name));
  if (!HasLegalLength(name) || !std::ranges::all_of(name, IsWordByte)) {
    throw Error(Code::kInvalidArgument, "illegal namespace name {}: use 1 to {} letters, digits and '_'", Quoted(name),
                kNameBytesMax);
  }
}

TableName::TableName(std::string_view name_space, std::string_view qualifier) {
  const auto is_legal = [](char byte) { return IsWordByte(byte) || byte == '-' || byte == '.'; };
  if (!HasLegalLength(qualifier) || !IsWordByte(qualifier.front()) || !std::ranges::all_of(qualifier, is_legal)) {
    throw Error(Code::kInvalidArgument,
                "illegal table name {}: use 1 to {} letters, digits and '_', and after the first also '-' and '.'",
                Quoted(qualifier), kNameBytesMax);
  }
  if (!name_space.empty() && name_space != kDefaultNamespace) {
    ValidateNamespaceName(name_space);
    text_.append(name_space).push_back(':');
  }
  text_.append(qualifier);
}

TableName TableName::Parse(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {{}, text};
  return {text.substr(0, colon), text.substr(colon + 1)};
}

TableName TableName::Trusted(std::string text) {
  TableName name;
  name.text_ = std::move(text);
  return name;
}

TableName TableName::Internal(std::string_view qualifier) {
  return Trusted(fmt::format("{}:{}", kInternalNamespace, qualifier));
}

std::string_view TableName::name_space() const {
  const size_t colon = text_.find(':');
  return colon == std::string::npos ? kDefaultNamespace : std::string_view(text_).substr(0, colon);
}

}  // namespace cellar
