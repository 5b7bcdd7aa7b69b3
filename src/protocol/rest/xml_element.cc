#include <algorithm>
#include <charconv>
#include <pugixml.hpp>
#include <string>
#include <vector>

#include "base/error.h"
#include "protocol/rest/element.h"

namespace cellar::rest {
namespace {

bool IsElement(pugi::xml_node node) { return node.type() == pugi::node_element; }
bool IsText(pugi::xml_node node) {
  return std::string_view(node.value()).find_first_not_of(" \t\r\n") != std::string_view::npos;
}

bool HasBadReference(std::string_view text) {
  for (size_t at = text.find("&#"); at != std::string_view::npos; at = text.find("&#")) {
    text.remove_prefix(at + 2);
    const bool is_hex = text.starts_with('x');
    if (is_hex) text.remove_prefix(1);
    uint32_t code = 0;
    text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), code, is_hex ? 16 : 10).ptr -
                       text.data());
    if (code == 0 || code > 0x10ffff || !text.starts_with(';')) return true;
  }
  return false;
}

// pugixml would end a text at &#0;, so this looks at the references before they are replaced.
void RefuseBadReferences(std::string_view body) {
  if (body.find('#') == std::string_view::npos) return;
  pugi::xml_document document;
  document.load_buffer(body.data(), body.size(), pugi::parse_minimal);
  const auto is_bad = [](auto part) { return HasBadReference(part.value()); };
  if (document.find_node([&](pugi::xml_node node) { return is_bad(node) || !node.find_attribute(is_bad).empty(); })) {
    throw Error(Code::kInvalidArgument, "the XML has a character reference, such as &#0;, that names no character");
  }
}

class XmlAttribute final : public Element {
 public:
  explicit XmlAttribute(pugi::xml_attribute attribute) : attribute_(attribute) {}

  [[nodiscard]] std::string_view name() const override { return attribute_.name(); }
  [[nodiscard]] bool has_text() const override { return true; }
  [[nodiscard]] std::string_view text() const override { return attribute_.value(); }

  void ForEachMember(std::string_view /*list_name*/, Visitor /*visit*/) const override {
    throw Error(Code::kInvalidArgument, "{} in the XML must be an element, not an attribute", Quoted(name()));
  }
  void RefuseAsUnknown(std::string_view /*known_names*/) const override {}

 private:
  pugi::xml_attribute attribute_;
};

class XmlElement final : public Element {
 public:
  explicit XmlElement(pugi::xml_node node) : node_(node) {}

  [[nodiscard]] std::string_view name() const override { return node_.name(); }
  [[nodiscard]] bool has_text() const override { return !node_.find_child(IsElement); }

  [[nodiscard]] std::string_view text() const override {
    if (!has_text()) throw Error(Code::kInvalidArgument, "{} in the XML must hold only text", Quoted(name()));
    if (node_.first_child() == node_.last_child()) return node_.child_value();
    // A comment or a CDATA section cuts the text into several nodes.
    joined_.clear();
    for (const pugi::xml_node piece : node_.children()) joined_ += piece.value();
    return joined_;
  }

  void ForEachMember(std::string_view list_name, Visitor visit) const override {
    std::vector<std::string_view> names;
    const auto note_and_visit = [&](const Element& member) {
      // A scanner's labels are a list too, which nothing reads.
      if (member.name() != list_name && member.name() != "labels") names.push_back(member.name());
      visit(member);
    };
    for (const pugi::xml_attribute attribute : node_.attributes()) {
      if (!std::string_view(attribute.name()).starts_with("xmlns")) note_and_visit(XmlAttribute(attribute));
    }
    for (const pugi::xml_node child : node_.children()) {
      if (IsElement(child)) note_and_visit(XmlElement(child));
    }
    if (!has_text() && node_.find_child(IsText)) {
      throw Error(Code::kInvalidArgument, "{} in the XML has both text and elements", Quoted(name()));
    }
    std::ranges::sort(names);
    if (const auto repeated = std::ranges::adjacent_find(names); repeated != names.end()) {
      throw Error(Code::kInvalidArgument, "{} in the XML repeats {}", Quoted(name()), Quoted(*repeated));
    }
  }

  void RefuseAsUnknown(std::string_view known_names) const override {
    throw Error(Code::kInvalidArgument, "unknown element {} in the XML; expected {}", Quoted(name()), known_names);
  }

 private:
  pugi::xml_node node_;
  mutable std::string joined_;
};

}  // namespace

void ReadXml(std::string_view body, std::string_view root_name, Element::Visitor visit) {
  RefuseBadReferences(body);
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(
      body.data(), body.size(), pugi::parse_default | pugi::parse_doctype | pugi::parse_ws_pcdata_single);
  if (!parsed) throw Error(Code::kInvalidArgument, "malformed XML at byte {}: {}", parsed.offset, parsed.description());
  // pugixml expands no entity that a DOCTYPE declares, so its name would be stored in place of what was meant.
  if (document.find_child([](pugi::xml_node node) { return node.type() == pugi::node_doctype; })) {
    throw Error(Code::kInvalidArgument, "the XML has a DOCTYPE, which is not allowed");
  }
  const pugi::xml_node root = document.document_element();
  if (root.name() != root_name || root.next_sibling()) {
    throw Error(Code::kInvalidArgument, "the XML must be one {} element", root_name);
  }
  visit(XmlElement(root));
}

}  // namespace cellar::rest
