// Our names and members need no escapes, so replies need no parser.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "loadgen/rest/http.h"
#include "loadgen/riak/api.h"

namespace cellar::bench::riak {
namespace {

const std::string kHeaders = rest::Headers("localhost", rest::kJson);

std::string PathOf(const Key& key) {
  return fmt::format("/types/{}/buckets/{}/datatypes/{}", key.type, key.bucket, key.name);
}

std::string Update(const Key& key, std::string_view json) {
  return rest::Request("POST", kHeaders, PathOf(key), rest::kJson, json);
}

std::string_view After(std::string_view json, std::string_view name, std::string_view suffix = {}) {
  const std::string label = fmt::format(R"("{}{}":)", name, suffix);
  const size_t start = json.find(label);
  if (start == std::string_view::npos) throw std::runtime_error(fmt::format("no {} in {:.200}", label, json));
  return json.substr(start + label.size());
}

uint64_t NumberAt(std::string_view json) {
  uint64_t number = 0;
  if (std::from_chars(json.data(), json.data() + json.size(), number).ec == std::errc()) return number;
  throw std::runtime_error(fmt::format("expected a count, but got {:.200}", json));
}

uint64_t MembersAt(std::string_view json) {
  return static_cast<uint64_t>(std::ranges::count(json.substr(0, json.find(']')), '"')) / 2;
}

class Http final : public Api {
 public:
  Framing framing() const override { return rest::ResponseSize; }

  std::string Fetch(const Key& key) const override { return rest::Request("GET", kHeaders, PathOf(key)); }

  std::string Increment(const Key& key, uint64_t amount) const override {
    return Update(key, fmt::format(R"({{"increment":{}}})", amount));
  }

  std::string UpdateSet(const Key& key, Change change, std::span<const std::string> members) const override {
    const std::string_view verb = change == Change::kAdd ? "add_all" : "remove_all";
    return Update(key, fmt::format(R"({{"{}":["{}"]}})", verb, fmt::join(members, R"(",")")));
  }

  std::string UpdateMap(const Key& key, std::string_view member, size_t depth) const override {
    std::string op = fmt::format(R"({{"update":{{"{}_counter":1,"{}_register":"{}","{}_set":{{"add":"{}"}}}}}})",
                                 kCounterField, kRegisterField, kRegisterValue, kSetField, member);
    for (; depth > 1; --depth) op = fmt::format(R"({{"update":{{"{}_map":{}}}}})", kMapField, op);
    return Update(key, op);
  }

  void CheckUpdated(std::string_view reply) const override { rest::CheckStatus(reply, rest::kNoContent); }

  Value ValueIn(std::string_view reply) const override {
    if (rest::StatusOf(reply) == rest::kNotFound) return {};
    rest::CheckStatus(reply, rest::kOk);
    const std::string_view json = After(rest::BodyOf(reply), "value");
    if (json.starts_with('[')) return {.members = MembersAt(json)};
    if (!json.starts_with('{')) return {.counter = NumberAt(json)};
    return {NumberAt(After(json, kCounterField, "_counter")), MembersAt(After(json, kSetField, "_set")),
            After(json, kRegisterField, "_register").starts_with(fmt::format(R"("{}")", kRegisterValue))};
  }
};

}  // namespace

const Api& HttpApi() {
  static const Http kApi;
  return kApi;
}

}  // namespace cellar::bench::riak
