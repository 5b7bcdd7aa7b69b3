#include "test_site.h"

#include <fmt/format.h>

#include <boost/json/object.hpp>

#include "crdt/object.h"
#include "protocol/riak_http/operation_json.h"
#include "target.h"

namespace cellar::fuzz {
namespace {

using crdt::Kind;
using std::chrono::seconds;

ThreadPool& Pool() {
  static ThreadPool pool(1, "unused");
  return pool;
}

KeyStats stats;

class DirectLink final : public sites::Link {
 public:
  DirectLink(test::Timeline& timeline, TestSite::Answer answer) : timeline_(timeline), answer_(std::move(answer)) {}

  Task<std::string> Call(std::string request) override {
    sites::pb::Request parsed;
    Require(parsed.ParseFromString(request), "a site's request parses", request);
    const sites::Duration delay = parsed.has_poll() ? seconds(100) : std::chrono::milliseconds(10);
    co_await timeline_.Sleep(delay);
    if (is_closed_ || parsed.has_poll()) throw Error(Code::kUnavailable, "no reply");
    co_return co_await answer_(std::move(request));
  }
  void Close() override { is_closed_ = true; }
  [[nodiscard]] bool is_closed() const override { return is_closed_; }
  [[nodiscard]] std::string address() const override { return "peer"; }

 private:
  test::Timeline& timeline_;
  TestSite::Answer answer_;
  bool is_closed_ = false;
};

// The protocols' encoders rely on the shape.
class ValueText final : public ValueStream {
 public:
  explicit ValueText(Kind kind) : open_{kind} {}

  void Counter(crdt::Total total) override { Add(Is(Kind::kCounter), fmt::to_string(total)); }
  void Register(std::string_view value) override { Add(Is(Kind::kRegister), value); }
  void Flag(bool enabled) override { Add(Is(Kind::kFlag), fmt::to_string(enabled)); }
  void Estimate(uint64_t members) override { Add(Is(Kind::kHyperLogLog), fmt::to_string(members)); }
  void Member(std::string_view member) override { Add(HasMembers(open_.back()), member); }
  void BeginField(std::string_view name, Kind kind) override {
    Add(Is(Kind::kMap) && CanBeField(kind), name);
    open_.push_back(kind);
  }
  void EndField(Kind kind) override {
    Add(Is(kind), "end");
    open_.pop_back();
  }
  Task<bool> Drain() override { co_return true; }

  std::string text;

 private:
  [[nodiscard]] bool Is(Kind kind) const { return open_.back() == kind; }
  void Add(bool fits, std::string_view part) {
    text.append("[").append(part).append("]");
    Require(fits, "a value has the shape of its kind", text);
  }

  std::vector<Kind> open_;
};

test::Place NewPlace(const std::string& name) {
  return {
      .settings = {.name = name, .place = name, .comparison_interval = seconds(2), .range_entries = 4, .fan_out = 2}};
}

void WriteEach(TestSite& site, size_t round) {
  for (const UsualKey& key : UsualKeys()) {
    MayBeRefused("a usual key takes a write", [&] { site.Write(key.name, key.updates[round % key.updates.size()]); });
  }
}

}  // namespace

const std::vector<UsualKey>& UsualKeys() {
  const auto key = [](const char* type) { return KeyName{{type, "b"}, "k"}; };
  static const std::vector<UsualKey> kKeys = {
      {key("sets"), {R"({"add_all":["a","b","c","d","e","f"]})", R"({"add":"g","remove":"a"})", R"({"add":"a"})"}},
      {key("maps"),
       {R"({"update":{"n_counter":2,"r_register":"x","m_map":{"update":{"s_set":{"add":"a"},"f_flag":"enable"}}}})",
        R"({"update":{"n_counter":-1,"s_set":{"add":"z"}},"remove":"m_map"})",
        R"({"update":{"registers":{"r":{"assign":"y"}}},"remove":"n_counter"})"}},
      {key("registers"), {R"({"assign":"x"})", R"({"assign":"y"})"}},
      {key("flags"), {R"({"enable":true})", R"({"disable":true})"}},
      {key("siblings"), {"one", "two", std::string(crdt::kSmallValueBytesMax + 1, 'x')}},
      {key("default"), {"one", "", "two"}},
      {key("counters"), {R"({"increment":5})", R"({"decrement":9223372036854775807})", "7"}},
      {key("gsets"), {R"({"add":"a"})", R"({"add":"b"})"}},
      {key("hlls"), {R"({"add_all":["a","b"]})", "", R"({"add":"c"})"}}};
  return kKeys;
}

void MayBeRefused(std::string_view promise, const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    Require(error.code() < Code::kUnavailable, promise, error.what());
  }
}

TestSite::TestSite(test::Timeline& timeline, test::Place stored)
    : timeline_(timeline), place_(std::move(stored)), server_(timeline, place_, place_.settings, Pool(), stats) {
  timeline_.Await(site().Start(server_.keys, server_.sweeper, server_.buckets, server_.index_entries));
}

TestSite::~TestSite() {
  if (!is_stopped_) timeline_.Await(site().Stop());
}

test::Place TestSite::Stop() {
  is_stopped_ = true;
  timeline_.Await(site().Stop());
  timeline_.Await(site().RecordCleanStop());
  return place_;
}

void TestSite::Dial(const Answer& answer) {
  site().Dial([this, answer] { return std::make_shared<DirectLink>(timeline_, answer); });
}

void TestSite::CreateTypes() {
  timeline_.Await(server_.buckets.CreateType("gsets", {{"datatype", "gset"}}));
  timeline_.Await(server_.buckets.CreateType("hlls", {{"datatype", "hll"}, {"hll_precision", 6}}));
  timeline_.Await(server_.buckets.CreateType("siblings", {{"allow_mult", true}}));
}

void TestSite::ChangeProps() {
  timeline_.Await(server_.buckets.CreateType("new", {{"datatype", "set"}}));
  timeline_.Await(server_.buckets.ChangeType("siblings", {{"n_val", 5}}));
  timeline_.Await(server_.buckets.Change({"hlls", "b"}, {{"hll_precision", 5}}));
}

void TestSite::Write(const KeyName& key, const std::string& update, const std::optional<std::string>& context) {
  const BucketProps props = timeline_.Await(server_.buckets.Find(key.bucket));
  if (update.empty()) {
    timeline_.Await(server_.objects.Delete(key, props, {context}));
  } else if (props.datatype) {
    DataTypes::Request request = riak_http::ParseUpdate(*props.datatype, update);
    request.context = context;
    timeline_.Await(server_.data_types.Update(DataTypes::Locate(key, props, true), request));
  } else {
    Lease memory(server_.budget);
    const Metadata metadata{.content_type = "text/plain", .terms = {{"size_int", fmt::to_string(update.size())}}};
    timeline_.Await(server_.objects.Put(key, props, {context}, metadata, update, Objects::Detail::kValues, memory));
  }
}

TestSite::Value TestSite::Read(const KeyName& key) {
  const BucketProps props = timeline_.Await(server_.buckets.Find(key.bucket));
  if (props.datatype) {
    ValueText value(*props.datatype);
    const DataTypes::Summary summary =
        timeline_.Await(server_.data_types.Fetch(DataTypes::Locate(key, props, false), value));
    return {value.text, summary.context};
  }
  Lease memory(server_.budget);
  const Object object =
      timeline_.Await(server_.objects.Get(key, props, Objects::Detail::kValues, memory)).value_or(Object());
  Value value{"", object.vclock};
  for (const Sibling& sibling : object.siblings) value.text += "[" + sibling.value + "]";
  return value;
}

void TestSite::CheckKey(const KeyName& key) {
  MayBeRefused("a key reads", [&] { Read(key); });
  MayBeRefused("an index lists", [&] {
    Lease memory(server_.budget);
    const BucketProps props = timeline_.Await(server_.buckets.Find(key.bucket));
    if (props.datatype) return;
    const std::unique_ptr<Listing> listing = server_.indexes.Query(key.bucket, props, {"size_int", "0", "9999"});
    timeline_.Await(listing->Next(memory, [](std::string_view /*key*/, std::string_view /*term*/) {}));
  });
  for (const UsualKey& usual : UsualKeys()) {
    if (usual.name.bucket.type != key.bucket.type) continue;
    MayBeRefused("a key takes a write", [&] { Write(key, usual.updates.front()); });
    MayBeRefused("a key reads after a write", [&] { Read(key); });
  }
  MayBeRefused("a key can be deleted", [&] { Write(key, ""); });
}

void TestSite::CheckChangedKeys(const test::Place& before) {
  test::Disk disk = before.disk;
  std::vector<std::string> rows;
  for (const auto& [row, cells] : place_.disk.keys()) {
    if (cells != disk.keys()[row]) rows.push_back(row);
  }
  if (!rows.empty() && Buckets::HoldsProps(rows.front())) {
    timeline_.Await(server_.buckets.DescribeTypes());
    for (const UsualKey& usual : UsualKeys()) rows.push_back(RowOf(usual.name));
  }
  for (const std::string& row : rows) {
    if (Buckets::HoldsProps(row)) continue;
    const KeyName key = KeyOfRow(row);
    Require(RowOf(key) == row, "a key is in its own row", row);
    CheckKey(key);
  }
}

History::History() {
  test::Timeline timeline(1);
  TestSite one(timeline, NewPlace("ours"));
  one.CreateTypes();
  WriteEach(one, 0);
  lone = one.Stop();

  TestSite again(timeline, lone);
  TestSite other(timeline, NewPlace("theirs"));
  bool is_cut = false;
  const auto link = [&is_cut](TestSite& from, TestSite& to) {
    from.Dial([&](std::string request) {
      if (is_cut) throw Error(Code::kUnavailable, "no reply");
      return to.site().Answer(std::move(request));
    });
  };
  link(again, other);
  link(other, again);
  timeline.RunFor(seconds(10));
  WriteEach(other, 1);
  timeline.RunFor(seconds(10));
  is_cut = true;
  WriteEach(again, 1);
  WriteEach(other, 2);
  ours = again.Stop();
  theirs = other.Stop();
  timeline.RunToEnd();
}

}  // namespace cellar::fuzz
