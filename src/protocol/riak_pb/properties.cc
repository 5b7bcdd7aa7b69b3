// Bucket properties, which the service takes and gives as JSON.

#include <algorithm>
#include <boost/json/value.hpp>
#include <boost/locale/encoding_utf.hpp>

#include "base/error.h"
#include "protocol/riak_pb/handlers.h"
#include "protocol/riak_pb/quorums.h"

namespace cellar::riak_pb {
namespace {

namespace json = boost::json;
using Props = pb::RpbBucketProps;

template <typename Value>
struct Property {
  std::string_view name;
  int field;
  bool (Props::*has)() const;
  Value (Props::*get)() const;
};

// Quorums among them may be words.
constexpr auto kNumbers = std::to_array<Property<uint32_t>>({
    {"n_val", Props::kNValFieldNumber, &Props::has_n_val, &Props::n_val},
    {"old_vclock", Props::kOldVclockFieldNumber, &Props::has_old_vclock, &Props::old_vclock},
    {"young_vclock", Props::kYoungVclockFieldNumber, &Props::has_young_vclock, &Props::young_vclock},
    {"big_vclock", Props::kBigVclockFieldNumber, &Props::has_big_vclock, &Props::big_vclock},
    {"small_vclock", Props::kSmallVclockFieldNumber, &Props::has_small_vclock, &Props::small_vclock},
    {"hll_precision", Props::kHllPrecisionFieldNumber, &Props::has_hll_precision, &Props::hll_precision},
    {"r", Props::kRFieldNumber, &Props::has_r, &Props::r},
    {"pr", Props::kPrFieldNumber, &Props::has_pr, &Props::pr},
    {"w", Props::kWFieldNumber, &Props::has_w, &Props::w},
    {"dw", Props::kDwFieldNumber, &Props::has_dw, &Props::dw},
    {"pw", Props::kPwFieldNumber, &Props::has_pw, &Props::pw},
    {"rw", Props::kRwFieldNumber, &Props::has_rw, &Props::rw},
});

constexpr auto kFlags = std::to_array<Property<bool>>({
    {"allow_mult", Props::kAllowMultFieldNumber, &Props::has_allow_mult, &Props::allow_mult},
    {"last_write_wins", Props::kLastWriteWinsFieldNumber, &Props::has_last_write_wins, &Props::last_write_wins},
    {"basic_quorum", Props::kBasicQuorumFieldNumber, &Props::has_basic_quorum, &Props::basic_quorum},
    {"notfound_ok", Props::kNotfoundOkFieldNumber, &Props::has_notfound_ok, &Props::notfound_ok},
    {"search", Props::kSearchFieldNumber, &Props::has_search, &Props::search},
    {"consistent", Props::kConsistentFieldNumber, &Props::has_consistent, &Props::consistent},
    {"write_once", Props::kWriteOnceFieldNumber, &Props::has_write_once, &Props::write_once},
});

constexpr auto kTexts = std::to_array<Property<const std::string&>>({
    {"backend", Props::kBackendFieldNumber, &Props::has_backend, &Props::backend},
    {"search_index", Props::kSearchIndexFieldNumber, &Props::has_search_index, &Props::search_index},
    {"datatype", Props::kDatatypeFieldNumber, &Props::has_datatype, &Props::datatype},
});

constexpr auto kFunctions = std::to_array<Property<const pb::RpbModFun&>>({
    {"chash_keyfun", Props::kChashKeyfunFieldNumber, &Props::has_chash_keyfun, &Props::chash_keyfun},
    {"linkfun", Props::kLinkfunFieldNumber, &Props::has_linkfun, &Props::linkfun},
});

json::value ToJson(uint32_t number) {
  const std::optional<std::string_view> word = QuorumWord(number);
  return word ? json::value(*word) : json::value(int64_t{number});
}
json::value ToJson(bool flag) { return flag; }
json::value ToJson(const std::string& text) { return json::string(text); }
json::value ToJson(const pb::RpbModFun& function) {
  return json::object{{"mod", function.module()}, {"fun", function.function()}};
}

json::value ToJson(const google::protobuf::RepeatedPtrField<pb::RpbCommitHook>& hooks) {
  json::array all;
  for (const pb::RpbCommitHook& hook : hooks) {
    all.push_back(hook.has_modfun() ? ToJson(hook.modfun()) : json::object{{"name", hook.name()}});
  }
  return all;
}

JsonProps ChangesOf(const Props& props) {
  JsonProps changes;
  const auto add = [&](const auto& properties) {
    for (const auto& property : properties) {
      if ((props.*property.has)()) changes[property.name] = ToJson((props.*property.get)());
    }
  };
  for (const auto& property : kTexts) {
    const std::string& text = (props.*property.get)();
    // The conversion drops what is not UTF-8, which JSON could not keep.
    if (boost::locale::conv::utf_to_utf<char>(text) != text) {
      throw Error(Code::kInvalidArgument, "property {} must be UTF-8", property.name);
    }
  }
  add(kNumbers);
  add(kFlags);
  add(kTexts);
  add(kFunctions);
  if (!props.precommit().empty()) changes["precommit"] = ToJson(props.precommit());
  if (!props.postcommit().empty()) changes["postcommit"] = ToJson(props.postcommit());
  if (props.has_repl()) changes["repl"] = props.repl() == Props::TRUE;
  return changes;
}

uint64_t NumberOf(const json::value& value) {
  if (!value.is_string()) return value.to_number<uint64_t>();
  const std::string_view word = value.get_string();
  return kFirstQuorumWord - (std::ranges::find(kQuorumWords, word) - kQuorumWords.begin());
}

void SendProps(Reply& reply, const JsonProps& all) {
  const auto send = [&all](const auto& properties, auto write) {
    for (const auto& property : properties) {
      if (const json::value* value = all.if_contains(property.name)) write(property.field, *value);
    }
  };
  const Reply::Nested props = reply.Open(pb::RpbGetBucketResp::kPropsFieldNumber);
  send(kNumbers, [&](int field, const json::value& value) { reply.Unsigned(field, NumberOf(value)); });
  send(kFlags, [&](int field, const json::value& value) { reply.Unsigned(field, value.as_bool() ? 1 : 0); });
  send(kTexts, [&](int field, const json::value& value) { reply.Bytes(field, value.as_string()); });
  send(kFunctions, [&](int field, const json::value& value) {
    const Reply::Nested function = reply.Open(field);
    reply.Bytes(pb::RpbModFun::kModuleFieldNumber, value.at("mod").as_string());
    reply.Bytes(pb::RpbModFun::kFunctionFieldNumber, value.at("fun").as_string());
    reply.Close(function);
  });
  // These say that the lists of hooks, which are always empty, were sent.
  reply.Unsigned(Props::kHasPrecommitFieldNumber, 1);
  reply.Unsigned(Props::kHasPostcommitFieldNumber, 1);
  reply.Close(props);
}

}  // namespace

Task<> GetBucket(const Call& call, pb::RpbGetBucketReq& request) {
  const BucketName bucket = BucketOf(request);
  const JsonProps all = co_await call.services.buckets.Describe(bucket);
  SendProps(call.reply, all);
}

Task<> SetBucket(const Call& call, pb::RpbSetBucketReq& request) {
  const BucketName bucket = BucketOf(request);
  const JsonProps changes = ChangesOf(request.props());
  co_await call.services.buckets.Change(bucket, changes);
}

Task<> ResetBucket(const Call& call, pb::RpbResetBucketReq& request) {
  const BucketName bucket = BucketOf(request);
  co_await call.services.buckets.Reset(bucket);
}

Task<> GetBucketType(const Call& call, pb::RpbGetBucketTypeReq& request) {
  const JsonProps all = co_await call.services.buckets.DescribeType(request.type());
  SendProps(call.reply, all);
}

Task<> SetBucketType(const Call& call, pb::RpbSetBucketTypeReq& request) {
  const JsonProps changes = ChangesOf(request.props());
  co_await call.services.buckets.ChangeType(request.type(), changes);
}

}  // namespace cellar::riak_pb
