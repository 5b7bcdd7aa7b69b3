#include "protocol/riak_http/value_json.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <array>
#include <boost/json/serializer.hpp>

#include "base/bytes.h"

namespace cellar::riak_http {

void ValueJson::Open(crdt::Kind kind) {
  if (kind == crdt::Kind::kMap) response_.body.Append("{");
  if (crdt::HasMembers(kind)) response_.body.Append("[");
  is_first_ = true;
}

void ValueJson::Close(crdt::Kind kind) {
  if (kind == crdt::Kind::kMap) response_.body.Append("}");
  if (crdt::HasMembers(kind)) response_.body.Append("]");
  is_first_ = false;
}

void ValueJson::Counter(crdt::Total total) { response_.body.Append(fmt::format("{}", total)); }
void ValueJson::Register(std::string_view value) { Text("register value", value); }
void ValueJson::Flag(bool enabled) { response_.body.Append(enabled ? "true" : "false"); }
void ValueJson::Estimate(uint64_t members) { Counter(members); }

void ValueJson::Member(std::string_view member) {
  Separate();
  Text("member", member);
}

void ValueJson::BeginField(std::string_view name, crdt::Kind kind) {
  Separate();
  Text("field name", fmt::format("{}_{}", name, NameOf(kind)));
  response_.body.Append(":");
  Open(kind);
}

void ValueJson::EndField(crdt::Kind kind) { Close(kind); }

// Until something turns up, these may be the cells of a deleted key, whose status is 404.
Task<bool> ValueJson::Drain() {
  if (!has_content_) co_return true;
  co_return co_await response_.SendPart();
}

void ValueJson::Separate() {
  has_content_ = true;
  if (!std::exchange(is_first_, false)) response_.body.Append(",");
}

void ValueJson::Text(std::string_view what, std::string_view text) {
  if (!simdjson::validate_utf8(text)) {
    throw net::HttpError(406, "the {} {} is not UTF-8, so JSON cannot carry it; read the key over protobuf", what,
                         Quoted(text));
  }
  boost::json::serializer serializer;
  serializer.reset(boost::json::string_view(text));
  std::array<char, 4 * kKiB> buffer;
  while (!serializer.done()) response_.body.Append(serializer.read(buffer.data(), buffer.size()));
}

}  // namespace cellar::riak_http
