#include "base/json_values.h"

#include <cmath>

#include "base/error.h"
#include "base/scalars.h"

namespace cellar {
namespace {

namespace json = boost::json;

size_t CountMembers(const json::value& value) {
  size_t members = 0;
  if (const json::object* object = value.if_object()) {
    for (const json::key_value_pair& member : *object) members += 1 + CountMembers(member.value());
  } else if (const json::array* items = value.if_array()) {
    for (const json::value& item : *items) members += CountMembers(item);
  }
  return members;
}

size_t ClosingQuote(std::string_view text, size_t quote) {
  for (bool escaped = true; escaped;) {
    quote = text.find('"', quote + 1);
    const size_t backslashes = quote - 1 - text.find_last_not_of('\\', quote - 1);
    escaped = backslashes % 2 != 0;
  }
  return quote;
}

// Needs valid JSON, in which each member has the one colon outside a string.
size_t CountWrittenMembers(std::string_view text) {
  size_t members = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ':') ++members;
    if (text[at] == '"') at = ClosingQuote(text, at);
  }
  return members;
}

}  // namespace

std::string JsonText(std::string_view what, const json::value& value) {
  switch (value.kind()) {
    case json::kind::string:
      return std::string(value.get_string());
    case json::kind::bool_:
      return value.get_bool() ? "true" : "false";
    case json::kind::int64:
      return std::to_string(value.get_int64());
    case json::kind::uint64:
      return std::to_string(value.get_uint64());
    case json::kind::double_:
      throw Error(Code::kInvalidArgument, "{} in the JSON is text, so {} needs quotes", Quoted(what),
                  value.get_double());
    default:
      throw Error(Code::kInvalidArgument, "{} in the JSON must be a string, a number or a boolean", Quoted(what));
  }
}

int64_t JsonNumber(std::string_view what, const json::value& value) {
  if (!value.is_double()) return ParseNumber(what, JsonText(what, value));
  // From here on a double may have been rounded.
  constexpr double kInexact = 0x1p53;
  const double number = value.get_double();
  if (std::abs(number) < kInexact && std::trunc(number) == number) return static_cast<int64_t>(number);
  throw Error(Code::kInvalidArgument, "{} is '{}'; it must be a whole decimal number within 64 bits", what, number);
}

std::string JsonBytes(std::string_view what, const json::value& value) {
  if (!value.is_string()) throw Error(Code::kInvalidArgument, "{} in the JSON must be a base64 string", Quoted(what));
  return ParseBase64(what, value.get_string());
}

std::span<const json::value> JsonItems(const json::value& value) {
  if (const json::array* items = value.if_array()) return {items->data(), items->size()};
  return {&value, 1};
}

void RefuseRepeatedNames(std::string_view text, const json::value& root) {
  if (CountWrittenMembers(text) != CountMembers(root)) {
    throw Error(Code::kInvalidArgument, "an object in the JSON repeats a name; several items go in a list");
  }
}

}  // namespace cellar
