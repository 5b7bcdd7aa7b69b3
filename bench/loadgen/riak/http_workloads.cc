#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <vector>

#include "loadgen/connection.h"
#include "loadgen/rest/http.h"
#include "loadgen/riak/tally.h"
#include "loadgen/riak/workloads.h"

namespace cellar::bench::riak {
namespace {

constexpr size_t kSmallSetMembers = 10;
constexpr size_t kLargeSetMembers = 1'000'000;
constexpr size_t kMembersPerLoad = 10'000;

class Bucket {
 public:
  Bucket(const Options& options, std::string_view type, std::string_view name)
      : host_(options.endpoint), path_(fmt::format("/types/{}/buckets/{}_{}/datatypes/", type, options.table, name)) {}

  std::string Fetch(const std::string& key = kSomeKey) const { return rest::Request("GET", host_, path_ + key); }
  std::string Update(std::string_view json, const std::string& key = kSomeKey) const {
    return rest::Request("POST", host_, path_ + key, "application/json", json);
  }

 private:
  std::string host_;
  std::string path_;
};

void CheckUpdated(std::string_view response) { rest::CheckStatus(response, rest::kNoContent); }

// Our names and members need no escapes, so replies need no parser.
std::string_view ValueOf(std::string_view json, std::string_view name) {
  const std::string label = fmt::format(R"("{}":)", name);
  const size_t start = json.find(label);
  if (start == std::string_view::npos) throw std::runtime_error(fmt::format("no '{}' in {:.200}", name, json));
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

// Each update added one to the counter and one member to the set.
uint64_t UpdatesAt(std::string_view map) {
  const uint64_t updates = NumberAt(ValueOf(map, "visits_counter"));
  if (MembersAt(ValueOf(map, "tags_set")) == updates && ValueOf(map, "name_register").starts_with(R"("cellar")")) {
    return updates;
  }
  throw std::runtime_error(fmt::format("a map's fields disagree: {:.200}", map));
}

template <uint64_t (*kCount)(std::string_view value)>
uint64_t Count(std::string_view response) {
  if (rest::StatusOf(response) == rest::kNotFound) return 0;
  rest::CheckStatus(response, rest::kOk);
  std::string joined;
  return kCount(ValueOf(rest::BodyOf(response, joined), "value"));
}

template <uint64_t (*kCount)(std::string_view value)>
TallyWorkload::Plan PlanOf(const Bucket& bucket, size_t keys, std::string_view update) {
  return {rest::ResponseSize, keys, bucket.Update(update), CheckUpdated, bucket.Fetch(), Count<kCount>};
}

std::string Add(std::string_view member) { return fmt::format(R"({{"add":"{}"}})", member); }

// The counter of key number N holds N + 1.
class FetchClient final : public Client {
 public:
  FetchClient(const Bucket& bucket, size_t keys)
      : keys_(keys), request_(bucket.Fetch()), key_(SlotOf(request_, kSomeKey)) {}

  std::string_view NextRequest() override {
    number_ = random_.Below(keys_);
    SetRowNumber(key_.In(request_), number_);
    return request_;
  }

  void CheckReply(std::string_view response) override {
    const uint64_t value = Count<NumberAt>(response);
    if (value == number_ + 1) return;
    throw std::runtime_error(fmt::format("counter {} holds {}; was it loaded with the same --rows?", number_, value));
  }

 private:
  size_t keys_;
  Random random_;
  std::string request_;
  Slot key_;
  uint64_t number_ = 0;
};

class FetchWorkload final : public Workload {
 public:
  explicit FetchWorkload(const Options& options) : options_(options), bucket_(options, "counters", "fetched") {}

  Framing framing() const override { return rest::ResponseSize; }
  std::unique_ptr<Client> NewClient(size_t /*index*/) override {
    return std::make_unique<FetchClient>(bucket_, options_.rows);
  }

  void Prepare() override {
    if (Count<NumberAt>(Connection(options_.endpoint, framing()).Call(bucket_.Fetch())) > 0) return;
    CallForEachKey(
        options_.endpoint, framing(), options_.rows,
        [&](const std::string& key, size_t number) { return bucket_.Update(std::to_string(number + 1), key); },
        CheckUpdated);
  }

 private:
  Options options_;
  Bucket bucket_;
};

class RepeatingClient final : public Client {
 public:
  explicit RepeatingClient(const std::vector<std::string>& requests) : requests_(requests) {}

  std::string_view NextRequest() override { return requests_[random_.Below(requests_.size())]; }
  void CheckReply(std::string_view response) override { CheckUpdated(response); }

 private:
  const std::vector<std::string>& requests_;
  Random random_;
};

class SmallSetWorkload final : public Workload {
 public:
  explicit SmallSetWorkload(const Options& options) : endpoint_(options.endpoint), bucket_(options, "sets", "small") {
    while (adds_.size() < kSmallSetMembers) {
      adds_.push_back(bucket_.Update(Add(fmt::format("{:0{}}", adds_.size(), kSomeMember.size()))));
    }
  }

  Framing framing() const override { return rest::ResponseSize; }
  std::unique_ptr<Client> NewClient(size_t /*index*/) override { return std::make_unique<RepeatingClient>(adds_); }

  void Prepare() override {
    Connection connection(endpoint_, framing());
    for (const std::string& add : adds_) CheckUpdated(connection.Call(add));
  }

  void Verify(uint64_t /*calls*/) override {
    const uint64_t members = Count<MembersAt>(Connection(endpoint_, framing()).Call(bucket_.Fetch()));
    if (members != adds_.size()) throw std::runtime_error(fmt::format("the small set has {} members", members));
  }

 private:
  std::string endpoint_;
  Bucket bucket_;
  std::vector<std::string> adds_;
};

class LargeSetWorkload final : public TallyWorkload {
 public:
  LargeSetWorkload(const Options& options, const Bucket& bucket)
      : TallyWorkload(options.endpoint, PlanOf<MembersAt>(bucket, 1, Add(kSomeMember))), bucket_(bucket) {}

  void Prepare() override {
    Connection connection(endpoint(), framing());
    Random random;
    std::vector<std::string> members(kMembersPerLoad, std::string(kSomeMember));
    for (uint64_t size = Sum(); size < kLargeSetMembers; size += members.size()) {
      for (std::string& member : members) RandomizeMember(member, random);
      CheckUpdated(
          connection.Call(bucket_.Update(fmt::format(R"({{"add_all":["{}"]}})", fmt::join(members, R"(",")")))));
    }
    TallyWorkload::Prepare();
  }

 private:
  Bucket bucket_;
};

std::unique_ptr<Workload> NewIncrements(const Options& options, std::string_view bucket, size_t keys) {
  return std::make_unique<TallyWorkload>(options.endpoint,
                                         PlanOf<NumberAt>({options, "counters", bucket}, keys, R"({"increment":1})"));
}

}  // namespace

std::unique_ptr<Workload> NewIncrement(const Options& options) { return NewIncrements(options, "many", options.rows); }

std::unique_ptr<Workload> NewHotIncrement(const Options& options) { return NewIncrements(options, "hot", 1); }

std::unique_ptr<Workload> NewCounterFetch(const Options& options) { return std::make_unique<FetchWorkload>(options); }

std::unique_ptr<Workload> NewSetAdd(const Options& options) {
  return std::make_unique<TallyWorkload>(options.endpoint,
                                         PlanOf<MembersAt>({options, "sets", "many"}, options.rows, Add(kSomeMember)));
}

std::unique_ptr<Workload> NewMapUpdate(const Options& options) {
  const std::string update =
      fmt::format(R"({{"update":{{"visits_counter":1,"name_register":"cellar","tags_set":{}}}}})", Add(kSomeMember));
  return std::make_unique<TallyWorkload>(options.endpoint,
                                         PlanOf<UpdatesAt>({options, "maps", "many"}, options.rows, update));
}

std::unique_ptr<Workload> NewSmallSetAdd(const Options& options) { return std::make_unique<SmallSetWorkload>(options); }

std::unique_ptr<Workload> NewLargeSetAdd(const Options& options) {
  return std::make_unique<LargeSetWorkload>(options, Bucket(options, "sets", "large"));
}

}  // namespace cellar::bench::riak
