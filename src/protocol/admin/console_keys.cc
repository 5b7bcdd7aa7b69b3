// The console's views of buckets, keys, data types and objects.

#include <fmt/format.h>

#include "protocol/admin/console_json.h"
#include "service/keys/key_listing.h"

namespace cellar::admin {
namespace {

constexpr size_t kBucketsMax = 500;
constexpr size_t kKeysMax = 100;
constexpr size_t kLinesMax = 500;

BucketName BucketOf(const Call& call) { return {ParameterOf(call, "type"), ParameterOf(call, "bucket")}; }

// The first names, and the one after them if there is one.
Task<> SendNames(const Call& call, Listing& listing, size_t most) {
  json::array names;
  json::object page;
  const auto take = [&](std::string_view name, std::string_view /*term*/) {
    if (names.size() < most) {
      names.emplace_back(Base64(name));
    } else {
      page.emplace("next", Base64(name));
    }
  };
  for (bool more = true; more && page.empty() && !call.connection.IsAbandoned();) {
    more = co_await listing.Next(call.memory, take);
  }
  page["names"] = std::move(names);
  call.SetJson(std::move(page));
}

// The start of a value, as a line for each field and member.
class Outline final : public ValueStream {
 public:
  void Counter(crdt::Total total) override { SetValue(fmt::format("{}", total)); }
  void Register(std::string_view value) override { SetValue(value); }
  void Flag(bool enabled) override { SetValue(enabled ? "true" : "false"); }
  void Estimate(uint64_t members) override { Counter(members); }
  void Member(std::string_view member) override { Add({{"value", Excerpt(member)}}); }
  void BeginField(std::string_view name, crdt::Kind kind) override {
    Add({{"field", Excerpt(name)}, {"kind", NameOf(kind)}});
    ++depth_;
  }
  void EndField(crdt::Kind /*kind*/) override { --depth_; }
  Task<bool> Drain() override { co_return !is_cut; }

  json::array lines;
  bool is_cut = false;

 private:
  void Add(json::object line) {
    is_cut = lines.size() == kLinesMax;
    line["depth"] = depth_;
    if (!is_cut) lines.push_back(std::move(line));
  }

  // Of the whole, or of the field that has just begun.
  void SetValue(std::string_view value) {
    if (depth_ == 0) Add({});
    if (!is_cut) lines.back().as_object()["value"] = Excerpt(value);
  }

  int depth_ = 0;
};

Task<> SendDataType(const Call& call, const KeyName& key, const BucketProps& props) {
  const DataTypes::Target target = DataTypes::Locate(key, props, false);
  Outline outline;
  const DataTypes::Summary summary = co_await call.services.data_types.Fetch(target, outline);
  if (!summary.found && !outline.is_cut) throw net::HttpError(404, "there is no such key");
  call.SetJson(
      json::object{{"kind", NameOf(target.kind)}, {"lines", std::move(outline.lines)}, {"is_cut", outline.is_cut}});
}

Task<> SendObject(const Call& call, const KeyName& key, const BucketProps& props) {
  const std::optional<Object> object =
      co_await call.services.objects.Get(key, props, Objects::Detail::kValues, call.memory);
  if (!object) throw net::HttpError(404, "there is no such key");
  json::array siblings;
  for (const Sibling& sibling : object->siblings) {
    siblings.push_back(json::object{{"content_type", Excerpt(sibling.metadata.content_type)},
                                    {"timestamp", std::to_string(sibling.modified_us / 1000)},
                                    {"is_tombstone", sibling.is_tombstone},
                                    {"value", Excerpt(sibling.value)}});
  }
  call.SetJson(json::object{{"kind", "object"}, {"siblings", std::move(siblings)}});
}

}  // namespace

Task<> ListBucketsOfType(const Call& call) {
  const std::string type = ParameterOf(call, "type");
  co_await call.services.buckets.DescribeType(type);
  const std::unique_ptr<Listing> listing = ListBuckets(call.services.keys, type);
  co_await SendNames(call, *listing, kBucketsMax);
}

Task<> ListKeysOfBucket(const Call& call) {
  const BucketName bucket = BucketOf(call);
  co_await call.services.buckets.Find(bucket);
  KeyStore& store = call.services.keys;
  KeyListing listing(store.engine(), KeyRows(store, BucketPrefix(0, bucket), RangeOf(call)),
                     {.max_results = kKeysMax + 1});
  co_await SendNames(call, listing, kKeysMax);
}

Task<> GetValue(const Call& call) {
  const KeyName key{BucketOf(call), ParameterOf(call, "key")};
  const BucketProps props = co_await call.services.buckets.Find(key.bucket);
  try {
    co_await SendObject(call, key, props);
    co_return;
  } catch (const Error& error) {
    // The bucket is for a data type, or the key holds one of Riak's old counters.
    if (error.code() != Code::kRefused) throw;
  }
  co_await SendDataType(call, key, props);
}

}  // namespace cellar::admin
