#include "cli/rows/sheet_header.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "cli/rows/requests.h"
#include "cli/rows/sheet_text.h"
#include "cli/rows/text.h"

namespace cellar::rows {
namespace {

// As many as a spreadsheet has rows. Remembering every key would take memory without bound.
constexpr size_t kRememberedKeys = 1 << 20;

void RequireUtf8(std::string_view field) {
  namespace utf = boost::locale::utf;
  for (const char* next = field.begin(); next != field.end();) {
    const utf::code_point character = utf::utf_traits<char>::decode(next, field.end());
    if (character == 0 || character == utf::illegal || character == utf::incomplete) {
      throw std::invalid_argument(Cited(field) + " is not text in UTF-8; try --encoding windows-1252, or utf-16");
    }
  }
}

Column ColumnHeaded(const std::string& heading, const Arguments& arguments, const std::set<std::string>& families) {
  if (arguments.family) return {*arguments.family, heading};
  if (heading.find(':') == std::string::npos && families.size() == 1) return {*families.begin(), heading};
  if (heading.find(':') != std::string::npos && families.contains(ColumnOf(heading).family)) return ColumnOf(heading);
  throw std::invalid_argument(
      fmt::format("the heading {} does not start with a family and a colon; the table has {}, and --family puts every "
                  "column in one",
                  Cited(heading), Printable(fmt::format("{}", fmt::join(families, ", ")))));
}

}  // namespace

SheetHeader::SheetHeader(std::vector<std::string> headings, const Arguments& arguments,
                         const std::set<std::string>& families)
    : exported_(headings.front() == kExportedKeyHeading), columns_(headings.size()) {
  spaced_ = !exported_ && std::all_of(headings.begin() + 1, headings.end(),
                                      [](const auto& heading) { return heading.starts_with(' '); });
  for (std::string& heading : headings) {
    RequireUtf8(heading);
    if (exported_) {
      heading = Unmarked(std::move(heading));
    } else {
      absl::StripAsciiWhitespace(&heading);
    }
  }
  if (arguments.key_heading) {
    key_field_ = std::ranges::find(headings, *arguments.key_heading) - headings.begin();
    if (key_field_ == headings.size())
      throw std::invalid_argument("the header has no " + Cited(*arguments.key_heading));
  }
  std::set<std::string> names;
  for (size_t i = 0; i < headings.size(); ++i) {
    if (i == key_field_ || headings[i].empty()) continue;
    columns_[i] = ColumnHeaded(headings[i], arguments, families);
    if (!names.insert(NameOf(*columns_[i])).second)
      throw std::invalid_argument("the header has " + Cited(headings[i]) + " twice");
  }
  if (names.empty() && !exported_) {
    throw std::invalid_argument(
        "a header needs a key and at least one column; --skip-lines passes over a title, and --delimiter names a "
        "separator");
  }
}

RowValues SheetHeader::RowOf(std::vector<std::string>& fields) {
  // Fields with no heading may be left out, or added, at the end.
  const auto last_used =
      std::find_if(columns_.rbegin(), columns_.rend(), [](const auto& column) { return column.has_value(); });
  if (fields.size() < std::max<size_t>(columns_.rend() - last_used, key_field_ + 1)) {
    throw std::invalid_argument(fmt::format("it has {} of the header's {} fields", fields.size(), columns_.size()));
  }
  RowValues row;
  row.values.reserve(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    if (spaced_ && i > 0) absl::StripLeadingAsciiWhitespace(&fields[i]);
    if (fields[i].empty()) continue;
    RequireUtf8(fields[i]);
    std::string bytes = exported_ ? Unmarked(std::move(fields[i])) : std::move(fields[i]);
    if (i == key_field_) {
      row.row = std::move(bytes);
    } else if (i < columns_.size() && columns_[i]) {
      row.values.push_back({*columns_[i], std::move(bytes)});
    } else {
      throw std::invalid_argument(fmt::format("field {}, {}, has no heading", i + 1, Cited(bytes)));
    }
  }
  const size_t hash = std::hash<std::string>()(row.row);
  if (key_hashes_.contains(hash)) {
    throw std::invalid_argument("an earlier line has the key " + Cited(row.row) +
                                " too; --key names the column of keys");
  }
  if (key_hashes_.size() < kRememberedKeys && !row.row.empty()) key_hashes_.insert(hash);
  return row;
}

}  // namespace cellar::rows
