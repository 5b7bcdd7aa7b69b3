#include "protocol/rest/document_writer.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <vector>

namespace cellar::rest {
namespace {

// The spelling of an ASCII character in a format, or nothing if it has none.
using Spell = std::string (*)(char);

std::string Escaped(std::string_view bytes, Spell spell) {
  constexpr boost::locale::utf::code_point kLastCharacter = 0x10FFFF;
  std::string text;
  for (const char* next = bytes.begin(); next != bytes.end();) {
    const char* const start = next;
    const auto character = boost::locale::utf::utf_traits<char>::decode(next, bytes.end());
    // XML has no U+FFFE or U+FFFF.
    if (character >= 0x80 && character <= kLastCharacter && (character | 1) != 0xFFFF) {
      text.append(start, next);
    } else if (const std::string spelled = character < 0x80 ? spell(*start) : ""; !spelled.empty()) {
      text += spelled;
    } else {
      text += fmt::format("{}x{:02X}", spell('\\'), static_cast<uint8_t>(*start));
      next = start + 1;
    }
  }
  return text;
}

std::string SpellInText(char byte) { return absl::ascii_iscntrl(byte) ? "" : std::string(1, byte); }

std::string SpellInJson(char byte) {
  if (byte == '"' || byte == '\\') return {'\\', byte};
  return absl::ascii_iscntrl(byte) ? fmt::format("\\u{:04x}", static_cast<int>(byte)) : std::string(1, byte);
}

std::string SpellInXml(char byte) {
  const bool is_special = std::string_view("<>&\"\t\n\r").find(byte) != std::string_view::npos;
  return is_special ? fmt::format("&#{};", static_cast<int>(byte)) : SpellInText(byte);
}

class JsonWriter final : public DocumentWriter {
 public:
  explicit JsonWriter(Spool& out) : out_(out) {}

  void BeginObject(std::string_view /*tag*/) override { Open("{"); }
  void EndObject() override { Close("}"); }
  void Field(std::string_view name, std::string_view text) override { Item(NameOf(name) + StringOf(text)); }
  void Field(std::string_view name, int64_t number) override { Item(NameOf(name) + std::to_string(number)); }
  void BeginList(std::string_view name, bool /*wrapped*/) override { Open(NameOf(name) + '['); }
  void TextItem(std::string_view /*tag*/, std::string_view text) override { Item(StringOf(text)); }
  void EndList() override { Close("]"); }

  void Map(std::string_view name, const Attributes& entries) override {
    if (entries.empty()) {
      Item(NameOf(name) + "null");
      return;
    }
    Open(NameOf(name) + '{');
    for (const auto& [key, value] : entries) Field(key, value);
    Close("}");
  }

 private:
  static std::string StringOf(std::string_view text) { return '"' + Escaped(text, SpellInJson) + '"'; }
  static std::string NameOf(std::string_view name) { return StringOf(name) + ':'; }

  void Item(std::string_view json) {
    if (std::exchange(needs_comma_, true)) out_.Append(",");
    out_.Append(json);
  }

  void Open(std::string_view json) {
    Item(json);
    needs_comma_ = false;
  }

  void Close(std::string_view bracket) {
    out_.Append(bracket);
    needs_comma_ = true;
  }

  Spool& out_;
  bool needs_comma_ = false;
};

bool IsAttributeName(std::string_view name) {
  const auto is_legal = [](char byte) {
    return absl::ascii_isalnum(byte) || byte == '_' || byte == '-' || byte == '.';
  };
  // With xmlns a user could make the reply a web page.
  return !name.empty() && (absl::ascii_isalpha(name.front()) || name.front() == '_') && name != "xmlns" &&
         std::ranges::all_of(name, is_legal);
}

class XmlWriter final : public DocumentWriter {
 public:
  explicit XmlWriter(Spool& out) : out_(out) {
    out_.Append(R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)");
  }

  void BeginObject(std::string_view tag) override {
    EndAttributes();
    out_.Append(fmt::format("<{}", tag));
    open_tags_.emplace_back(tag);
    in_attributes_ = true;
  }

  void EndObject() override {
    out_.Append(std::exchange(in_attributes_, false) ? "/>" : fmt::format("</{}>", open_tags_.back()));
    open_tags_.pop_back();
  }

  void Field(std::string_view name, std::string_view text) override {
    if (IsAttributeName(name)) out_.Append(fmt::format(R"( {}="{}")", name, Escaped(text, SpellInXml)));
  }

  void Field(std::string_view name, int64_t number) override { Field(name, std::to_string(number)); }

  void BeginList(std::string_view name, bool wrapped) override {
    lists_wrapped_.push_back(wrapped);
    if (wrapped) BeginObject(name);
  }

  void TextItem(std::string_view tag, std::string_view text) override {
    EndAttributes();
    out_.Append(fmt::format("<{0}>{1}</{0}>", tag, Escaped(text, SpellInXml)));
  }

  void EndList() override {
    if (lists_wrapped_.back()) EndObject();
    lists_wrapped_.pop_back();
  }

  void Map(std::string_view name, const Attributes& entries) override {
    BeginObject(name);
    for (const auto& [key, value] : entries) {
      BeginObject("entry");
      TextItem("key", key);
      TextItem("value", value);
      EndObject();
    }
    EndObject();
  }

 private:
  void EndAttributes() {
    if (std::exchange(in_attributes_, false)) out_.Append(">");
  }

  Spool& out_;
  std::vector<std::string> open_tags_;
  std::vector<bool> lists_wrapped_;
  bool in_attributes_ = false;
};

}  // namespace

std::unique_ptr<DocumentWriter> DocumentWriter::Make(Format format, Spool& out) {
  if (format == Format::kXml) return std::make_unique<XmlWriter>(out);
  return std::make_unique<JsonWriter>(out);
}

std::string PlainText(std::string_view bytes) { return Escaped(bytes, SpellInText); }

}  // namespace cellar::rest
