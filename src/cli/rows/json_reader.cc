#include "cli/rows/json_reader.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>

#include "cli/rows/requests.h"
#include "cli/rows/text.h"

namespace cellar::rows {
namespace {

using Element = simdjson::dom::element;
using Member = std::optional<Element>;

template <typename Value>
Value As(const Member& member, std::string_view name, std::string_view expected) {
  if (!member) throw std::invalid_argument(fmt::format("{} is missing", name));
  Value value{};
  if (member->get(value) != simdjson::SUCCESS)
    throw std::invalid_argument(fmt::format("{} must be {}", name, expected));
  return value;
}

// In the order of `names`. An unknown or repeated member would be lost, so it is refused.
template <size_t Count>
std::array<Member, Count> MembersOf(Element object, std::string_view what,
                                    const std::array<std::string_view, Count>& names) {
  std::array<Member, Count> members;
  for (const auto [name, value] : As<simdjson::dom::object>(object, what, "an object")) {
    const size_t index = std::ranges::find(names, name) - names.begin();
    if (index == Count) {
      throw std::invalid_argument(
          fmt::format("{} has the unknown member {}; it may have {}", what, Cited(name), fmt::join(names, ", ")));
    }
    if (members[index]) throw std::invalid_argument(fmt::format("{} has {} twice", what, Cited(name)));
    members[index] = value;
  }
  return members;
}

template <typename Integer>
Integer NumberOf(const Member& member, std::string_view name) {
  const auto number = As<int64_t>(member, name, "a whole number within 64 bits");
  if (!std::in_range<Integer>(number)) throw std::invalid_argument(fmt::format("{} is too large", name));
  return static_cast<Integer>(number);
}

std::string BytesOf(const Member& member, std::string_view name) {
  constexpr std::string_view kForms = "a string, or an object with one of base64, hex and int64";
  if (!member || !member->is_object()) return std::string(As<std::string_view>(member, name, kForms));
  const auto [base64, hex, int64] = MembersOf<3>(*member, name, {"base64", "hex", "int64"});
  if (member->get_object().size() != 1) throw std::invalid_argument(fmt::format("{} must be {}", name, kForms));
  if (int64) return EncodeInt64Value(NumberOf<int64_t>(int64, "int64"));
  if (hex) return FromHex(As<std::string_view>(hex, "hex", "a string"));
  const auto text = As<std::string_view>(base64, "base64", "a string");
  std::string bytes;
  if (!absl::Base64Unescape({text.data(), text.size()}, &bytes))
    throw std::invalid_argument(Cited(text) + " is not base64");
  return bytes;
}

RowValues RowOf(Element line) {
  const auto [key, cells, ttl] = MembersOf<3>(line, "a row", {"row", "cells", "ttl_ms"});
  RowValues row{BytesOf(key, "row"), {}};
  if (ttl) row.ttl.emplace(NumberOf<int64_t>(ttl, "ttl_ms"));
  const auto list = As<simdjson::dom::array>(cells, "cells", "a list");
  row.values.reserve(list.size());
  for (const Element cell : list) {
    const auto [column, timestamp, value] = MembersOf<3>(cell, "a cell", {"column", "timestamp", "value"});
    row.values.push_back({ColumnOf(BytesOf(column, "column")), BytesOf(value, "value")});
    if (timestamp) row.values.back().timestamp = NumberOf<int64_t>(timestamp, "timestamp");
  }
  return row;
}

Family FamilyOf(Element given) {
  const auto [name, versions, ttl, settings] = MembersOf<4>(given, "a family", {"name", "versions", "ttl", "settings"});
  Family family{BytesOf(name, "name")};
  if (versions) family.max_versions = NumberOf<int32_t>(versions, "versions");
  if (ttl) family.ttl.emplace(NumberOf<int32_t>(ttl, "ttl"));
  if (!settings) return family;
  for (const auto [setting, value] : As<simdjson::dom::object>(settings, "settings", "an object")) {
    family.settings[Unescaped(setting)] = BytesOf(value, "a setting");
  }
  return family;
}

}  // namespace

struct JsonReader::Parser : simdjson::dom::parser {};

JsonReader::JsonReader() : parser_(std::make_unique<Parser>()) {}
JsonReader::~JsonReader() = default;

JsonReader::Line JsonReader::Read(std::string_view line) {
  Element root;
  if (const simdjson::error_code error = parser_->parse(line.data(), line.size()).get(root)) {
    if (error == simdjson::MEMALLOC) throw std::runtime_error("the system refused the memory to parse a line of JSON");
    throw std::invalid_argument(fmt::format("this is not one line of JSON in UTF-8 ({}); see --format and --encoding",
                                            simdjson::error_message(error)));
  }
  if (root["families"].error() == simdjson::SUCCESS) {
    const auto [table, enabled, given] = MembersOf<3>(root, "a table", {"table", "enabled", "families"});
    std::vector<Family> families;
    for (const Element family : As<simdjson::dom::array>(given, "families", "a list"))
      families.push_back(FamilyOf(family));
    return families;
  }
  if (root["end"].is_bool() && root.get_object().size() == 1) return End{};
  return RowOf(root);
}

}  // namespace cellar::rows
