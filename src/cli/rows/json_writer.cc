#include "cli/rows/json_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/json_string.h"
#include "base/scalars.h"
#include "cli/rows/requests.h"
#include "cli/rows/text.h"

namespace cellar::rows {
namespace {

// With no early exit, so that the compiler can take many bytes at once.
bool IsPlain(std::string_view bytes) {
  uint8_t special = 0;
  for (const uint8_t byte : bytes)
    special |= static_cast<uint8_t>((byte < ' ') | (byte > '~') | (byte == '"') | (byte == '\\'));
  return special == 0;
}

void AppendValue(std::string& out, const std::string& value, View view) {
  if (view == View::kHex) {
    out.append(R"({"hex":")").append(Hex(value)).append("\"}");
  } else if (view == View::kInt64 && value.size() == sizeof(int64_t)) {
    out.append(R"({"int64":)").append(std::to_string(DecodeInt64Value(value))).append("}");
  } else {
    AppendJsonBytes(out, value);
  }
}

// The cells have one lifetime.
void AppendLine(std::string& out, const std::string& key, std::span<const Cell> cells, View view) {
  out += R"({"row":)";
  AppendJsonBytes(out, key);
  out += R"(,"cells":[)";
  for (const Cell& cell : cells) {
    if (out.back() != '[') out += ',';
    out += R"({"column":)";
    AppendJsonBytes(out, NameOf(cell.column));
    const fmt::format_int timestamp(cell.timestamp);
    out.append(R"(,"timestamp":)").append(timestamp.data(), timestamp.size()).append(R"(,"value":)");
    AppendValue(out, cell.value, view);
    out += '}';
  }
  out += ']';
  if (const auto ttl = cells.front().ttl) out += fmt::format(R"(,"ttl_ms":{})", ttl->count());
  out += "}\n";
}

void AppendFamily(std::string& out, const Family& family) {
  out += R"({"name":)";
  AppendJsonBytes(out, family.name);
  if (family.max_versions) out += fmt::format(R"(,"versions":{})", *family.max_versions);
  if (family.ttl) out += fmt::format(R"(,"ttl":{})", family.ttl->count());
  out += R"(,"settings":{)";
  for (const auto& [name, value] : family.settings) {
    if (out.back() != '{') out += ',';
    AppendJsonBytes(out, Escaped(name));
    out += ':';
    AppendJsonBytes(out, value);
  }
  out += "}}";
}

}  // namespace

void AppendJsonBytes(std::string& out, std::string_view bytes) {
  if (IsPlain(bytes)) {
    out.append(1, '"').append(bytes).push_back('"');
  } else if (IsText(bytes)) {
    AppendJsonString(out, bytes);
  } else {
    out.append(R"({"base64":")").append(Base64(bytes)).append("\"}");
  }
}

void AppendJsonRow(std::string& out, const Row& row, View view) {
  for (auto first = row.cells.begin(); first != row.cells.end();) {
    const auto end = std::find_if(first, row.cells.end(), [&](const Cell& cell) { return cell.ttl != first->ttl; });
    AppendLine(out, row.key, {first, end}, view);
    first = end;
  }
}

void AppendJsonTable(std::string& out, const std::string& name, const TableDescription& table) {
  out += R"({"table":)";
  AppendJsonBytes(out, name);
  out += fmt::format(R"(,"enabled":{},"families":[)", table.enabled);
  for (const Family& family : table.families) {
    if (out.back() != '[') out += ',';
    AppendFamily(out, family);
  }
  out += "]}\n";
}

}  // namespace cellar::rows
