#include <array>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parser.hpp>

#include "base/bytes.h"
#include "base/error.h"
#include "base/json_text.h"
#include "base/json_values.h"
#include "protocol/rest/element.h"

namespace cellar::rest {
namespace {

namespace json = boost::json;

// The deepest body, a cell set, has five levels.
constexpr size_t kDepthMax = 16;

class JsonElement final : public Element {
 public:
  JsonElement(std::string_view name, const json::value& value) : name_(name), value_(value) {}

  [[nodiscard]] std::string_view name() const override { return name_; }
  [[nodiscard]] bool has_text() const override { return !value_.is_structured(); }

  [[nodiscard]] std::string_view text() const override {
    if (value_.is_string()) return value_.get_string();
    return unquoted_ = value_.is_double() ? std::to_string(JsonNumber(name_, value_)) : JsonText(name_, value_);
  }

  [[nodiscard]] std::string bytes() const override { return JsonBytes(name_, value_); }

  void ForEachMember(std::string_view list_name, Visitor visit) const override {
    if (!value_.is_object()) throw Error(Code::kInvalidArgument, "{} in the JSON must be an object", Quoted(name_));
    for (const json::key_value_pair& member : value_.get_object()) {
      if (member.value().is_null()) continue;
      if (!list_name.empty() && std::string_view(member.key()) == list_name) {
        for (const json::value& item : JsonItems(member.value())) visit(JsonElement(member.key(), item));
      } else {
        visit(JsonElement(member.key(), member.value()));
      }
    }
  }

  void RefuseAsUnknown(std::string_view known_names) const override {
    throw Error(Code::kInvalidArgument, "unknown name {} in the JSON; expected {}", Quoted(name_), known_names);
  }

 private:
  std::string_view name_;
  const json::value& value_;
  mutable std::string unquoted_;
};

}  // namespace

void ReadJson(std::string_view body, Element::Visitor visit) {
  const size_t start = body.size() - WithoutByteOrderMark(body).size();
  // Small bodies need no allocation.
  std::array<unsigned char, 4 * kKiB> first_block;
  std::array<unsigned char, kKiB> parser_stack;
  json::monotonic_resource arena(first_block.data(), first_block.size());
  json::parse_options options;
  options.max_depth = kDepthMax;
  json::parser parser({}, options, parser_stack.data(), parser_stack.size());
  parser.reset(&arena);
  json::error_code failure;
  const size_t end = start + parser.write(body.substr(start), failure);
  if (failure == json::error::too_deep) {
    throw Error(Code::kInvalidArgument, "the JSON is nested deeper than the limit of {}", kDepthMax);
  }
  if (failure) throw Error(Code::kInvalidArgument, "malformed JSON at byte {}: {}", end, failure.message());
  const json::value root = parser.release();
  if (!root.is_object()) throw Error(Code::kInvalidArgument, "the body must be a JSON object");
  RefuseRepeatedNames(body, root);
  visit(JsonElement({}, root));
}

}  // namespace cellar::rest
