#include <pugixml.hpp>
#include <string>

#include "base/error.h"
#include "protocol/rest/element.h"

namespace cellar::rest {
namespace {

bool IsElement(pugi::xml_node node) { return node.type() == pugi::node_element; }

class XmlAttribute final : public Element {
 public:
  explicit XmlAttribute(pugi::xml_attribute attribute) : attribute_(attribute) {}

  [[nodiscard]] std::string_view name() const override { return attribute_.name(); }
  [[nodiscard]] bool has_text() const override { return true; }
  [[nodiscard]] std::string_view text() const override { return attribute_.value(); }

  void ForEachMember(Visitor /*visit*/) const override {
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

  void ForEachMember(Visitor visit) const override {
    for (const pugi::xml_attribute attribute : node_.attributes()) {
      if (!std::string_view(attribute.name()).starts_with("xmlns")) visit(XmlAttribute(attribute));
    }
    for (const pugi::xml_node child : node_.children()) {
      if (IsElement(child)) visit(XmlElement(child));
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
