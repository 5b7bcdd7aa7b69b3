#include <algorithm>
#include <atomic>
#include <thread>

#include "live.h"

namespace cellar {
namespace {

using std::string_literals::operator""s;
using Texts = std::vector<std::string>;

Texts Values(const Row& row) {
  Texts values;
  for (const Cell& cell : row.cells) values.push_back(cell.value);
  return values;
}

void InThreads(int count, const std::function<void()>& work) {
  std::vector<std::jthread> threads(count);
  for (std::jthread& thread : threads) thread = std::jthread(work);
}

TEST_F(Live, GetsChooseCells) {
  const std::string key = "r\0\xff"s;
  for (const int time : {10, 20, 30}) table_.Put(key, {{a_, std::to_string(time)}}, {.timestamp = time});
  table_.Put(key, {{b_, "it's"}, {other_, "\0"s}}, {.durability = Durability::kSync, .timestamp = 5});

  EXPECT_EQ(Values(table_.Get(key)), (Texts{"30", "it's", "\0"s}));
  EXPECT_EQ(table_.Get(key).cells.at(0).timestamp, 30);
  EXPECT_EQ(Values(table_.Get(key, {.families = {"g"}, .columns = {b_}})), (Texts{"it's", "\0"s}));
  EXPECT_EQ(Values(table_.Get(key, {.families = {"f"}, .columns = {b_}})), (Texts{"30", "it's"}));
  EXPECT_EQ(Values(table_.Get(key, {.columns = {a_}, .max_versions = 2})), (Texts{"30", "20"}));
  EXPECT_EQ(Values(table_.Get(key, {.max_versions = 3, .time_range = TimeRange{10, 30}})), (Texts{"20", "10"}));
  EXPECT_EQ(Values(table_.Get(key, {.filter = "ValueFilter(=, " + QuoteForFilter("binary:it's") + ")"})),
            Texts{"it's"});
  EXPECT_EQ(table_.GetValue("absent", a_), std::nullopt);
  EXPECT_TRUE(table_.Exists(key));
  EXPECT_FALSE(table_.Exists(key, {.columns = {{"f", "z"}}}));
}

TEST_F(Live, BatchesKeepTheirOrder) {
  table_.PutMany({{"1", {{a_, "one"}}}, {"2", {{a_, "two"}}}, {"3", {{a_, "three"}}}});
  table_.DeleteMany({"2", "4"}, WholeRow{});
  Texts seen;
  for (const Row& row : table_.GetMany({"3", "2", "1"})) seen.push_back(row.key + row.Value(a_).value_or("-"));
  EXPECT_EQ(seen, (Texts{"3three", "2-", "1one"}));
}

TEST_F(Live, DeletesRemoveOnlyWhatTheyName) {
  for (const int time : {1, 2, 3}) table_.Put("r", {{a_, std::to_string(time)}}, {.timestamp = time});
  table_.Put("r", {{b_, "b"}, {other_, "g"}}, {.timestamp = 9});
  const auto after = [&](const Deletion& what, const WriteOptions& options) {
    table_.Delete("r", what, options);
    return Values(table_.Get("r", {.max_versions = 3}));
  };
  EXPECT_THROW(after(Columns{}, {}), Refused);
  EXPECT_THROW(after(Families{}, {}), Refused);
  EXPECT_EQ(after(Version{a_, 2}, {}), (Texts{"3", "1", "b", "g"}));
  EXPECT_EQ(after(Columns{{a_, b_}}, {.timestamp = 1}), (Texts{"3", "b", "g"}));
  EXPECT_EQ(after(WholeRow{}, {.timestamp = 3}), (Texts{"b", "g"}));
  EXPECT_EQ(after(Families{{"f"}}, {}), Texts{"g"});
  EXPECT_EQ(after(WholeRow{}, {}), Texts{});
}

TEST_F(Live, ACellExpiresAfterItsTtl) {
  table_.Put("r", {{a_, "old"}}, {.timestamp = 1'000, .ttl = std::chrono::hours(1)});
  table_.Put("r", {{b_, "new"}}, {.ttl = std::chrono::hours(1)});
  EXPECT_EQ(Values(table_.Get("r")), Texts{"new"});
}

TEST_F(Live, ChecksDecideWrites) {
  EXPECT_TRUE(table_.CheckAndPut("r", a_, std::nullopt, {{a_, "me"}, {b_, "b"}}));
  EXPECT_FALSE(table_.CheckAndPut("r", a_, std::nullopt, {{a_, "you"}}));
  EXPECT_FALSE(table_.CheckAndDelete("r", a_, "you", WholeRow{}));
  EXPECT_TRUE(table_.CheckAndDelete("r", a_, "me", Columns{{a_}}));
  EXPECT_EQ(Values(table_.Get("r")), Texts{"b"});
  table_.Mutate("r", {Columns{{b_}}, ColumnValue{other_, "g"}});
  EXPECT_EQ(Values(table_.Get("r")), Texts{"g"});
}

TEST_F(Live, AConditionHasTheStoredValueOnTheLeft) {
  table_.Put("r", {{a_, "5"}});
  const auto holds = [&](const Condition& condition) {
    return table_.CheckAndMutate("r", condition, {ColumnValue{other_, "x"}});
  };
  const auto holds_for = [&](Compare compare) {
    std::string values;
    for (const char* value : {"4", "5", "6"}) values += holds({a_, compare, value}) ? value : "";
    return values;
  };
  EXPECT_EQ(holds_for(Compare::kLess), "6");
  EXPECT_EQ(holds_for(Compare::kLessOrEqual), "56");
  EXPECT_EQ(holds_for(Compare::kEqual), "5");
  EXPECT_EQ(holds_for(Compare::kNotEqual), "46");
  EXPECT_EQ(holds_for(Compare::kGreaterOrEqual), "45");
  EXPECT_EQ(holds_for(Compare::kGreater), "4");
  EXPECT_TRUE(holds({b_}));
  EXPECT_TRUE(holds({a_, Compare::kNotEqual}));
  EXPECT_FALSE(holds({b_, Compare::kNotEqual}));
  EXPECT_THROW(holds({a_, Compare::kLess}), Refused);
}

TEST_F(Live, IncrementsAndAppendsReturnTheNewValue) {
  table_.Put("r", {{a_, EncodeInt64Value(40)}});
  EXPECT_EQ(table_.Increment("r", a_, -42), -2);
  EXPECT_EQ(Values(table_.IncrementColumns("r", {{a_, 0}, {b_}})), (Texts{EncodeInt64Value(-2), EncodeInt64Value(1)}));
  EXPECT_EQ(table_.Append("r", other_, "a"), "a");
  EXPECT_EQ(table_.Append("r", other_, "b"), "ab");
  EXPECT_THROW(table_.Increment("r", other_), Refused);
  EXPECT_THROW(table_.Increment("r", a_, 1, {.timestamp = 5}), Refused);
}

TEST_F(Live, ABoundIsKeptOrRefused) {
  const auto add = [&](const Column& column, int64_t amount, const Bounds& bounds) {
    const BoundedResult result = table_.IncrementWithin("r", column, amount, bounds);
    return std::pair(result.applied, static_cast<int>(result.value));
  };
  if (!client_.Info().is_cellar) {
    EXPECT_THROW(add(a_, 1, {.max = 0}), Unsupported);
    EXPECT_FALSE(table_.Exists("r"));
    return;
  }
  EXPECT_EQ(add(a_, 10, {.max = 10}), std::pair(true, 10));
  EXPECT_EQ(add(a_, 1, {.max = 10}), std::pair(false, 10));
  EXPECT_EQ(add(a_, -11, {.min = 0}), std::pair(false, 10));
  table_.Put("r", {{b_, "100"}});
  EXPECT_EQ(add(b_, -30, {.min = 0, .format = CounterFormat::kDecimalText}), std::pair(true, 70));
  EXPECT_EQ(Values(table_.Get("r")), (Texts{EncodeInt64Value(10), "70"}));
}

TEST_F(Live, ThreadsShareATableAndUpdatesLoseNothing) {
  std::atomic<int> declined = 0;
  InThreads(8, [&] {
    for (int i = 0; i < 25; ++i) {
      table_.Increment("r", b_);
      const auto written = table_.Update("r", a_, [](const std::optional<std::string>& current) {
        const int number = std::stoi(current.value_or("0"));
        return number < 150 ? std::optional(std::to_string(number + 1)) : std::nullopt;
      });
      if (!written) ++declined;
    }
  });
  EXPECT_EQ(Values(table_.Get("r")), (Texts{"150", EncodeInt64Value(200)}));
  EXPECT_EQ(declined, 50);
}

TEST_F(Live, AnUpdateThatAlwaysLosesGivesUp) {
  ClientOptions options = Options();
  options.max_update_conflicts = 2;
  const auto interfere = [&](const std::optional<std::string>& /*current*/) {
    table_.Append("r", a_, "x");
    return "mine";
  };
  EXPECT_THROW(Client(options).table(table_.name()).Update("r", a_, interfere), Unavailable);
  EXPECT_EQ(table_.GetValue("r", a_), "xxx");
}

// A client connects only at its first call, so nothing is sent.
TEST(Options, KeepAPasswordFromOtherMachinesWithoutTls) {
  ClientOptions options{.servers = {"127.0.0.1:9090", "127.0.0.1.invalid:9090"}, .user = "app", .password = "secret"};
  EXPECT_THROW(Client{options}, Denied);
  options.tls.enabled = true;
  EXPECT_NO_THROW(Client{options});
  options.tls.ca_file = "missing.pem";
  EXPECT_THROW(Client{options}, Refused);
}

TEST_F(Live, AReplyMayExceedThriftsDefaultLimits) {
  const std::string value(1 << 20, 'v');
  table_.Put("r", {{a_, value}});
  EXPECT_TRUE(table_.GetMany(Texts(101, "r")).at(100).Value(a_) == value);
}

TEST_F(Live, MistakesAreRefused) {
  EXPECT_THROW(client_.table("missing").Put("r", {{a_, "v"}}), Refused);
  EXPECT_THROW((void)client_.table("missing").Get("r"), Refused);
  EXPECT_THROW(table_.Put("r", {{{"nofamily", "q"}, "v"}}), Refused);
  EXPECT_THROW(table_.Put("", {{a_, "v"}}), Refused);
  EXPECT_THROW(table_.Put("r", {}), Refused);
  EXPECT_THROW(table_.Mutate("r", {}), Refused);
  EXPECT_THROW((void)table_.Get("r", {.filter = "Nonsense("}), Refused);
  EXPECT_FALSE(table_.Exists("r"));
  for (const char* address : {"host", "host:", ":1", "host:0", "host:65536", "host:1x"}) {
    EXPECT_THROW(Client({.servers = {address}}), Refused) << address;
  }
  EXPECT_THROW(Client({.servers = {}}), Refused);
  EXPECT_THROW(Client({.max_retries = -1}), Refused);
}

TEST_F(Live, SchemasChange) {
  client_.CreateNamespace("space");
  client_.CreateTable("space:t", {{.name = "f", .ttl = std::chrono::hours(1)}});
  EXPECT_THROW(client_.CreateTable("space:t", {{"f"}}), Refused);
  EXPECT_EQ(std::ranges::count(client_.ListTables(), "space:t"), 1);
  EXPECT_EQ(std::ranges::count(client_.ListTables(), table_.name()), 1);

  const Table table = client_.table("space:t");
  client_.AddFamily("space:t", {"g"});
  table.Put("r", {{a_, "expired"}, {other_, "kept"}}, {.timestamp = 1'000});
  client_.DisableTable("space:t");
  client_.EnableTable("space:t");
  EXPECT_EQ(Values(table.Get("r")), Texts{"kept"});
  client_.DeleteFamily("space:t", "g");
  EXPECT_THROW(table.Put("r", {{other_, "v"}}), Refused);

  table.Put("r", {{a_, "v"}});
  client_.DisableTable("space:t");
  client_.TruncateTable("space:t");
  EXPECT_FALSE(table.Exists("r"));
  EXPECT_TRUE(client_.TableExists("space:t"));
  client_.DisableTable("space:t");
  client_.DeleteTable("space:t");
  EXPECT_FALSE(client_.TableExists("space:t"));
  client_.DeleteNamespace("space");
}

TEST_F(Live, RefusesOptionsThatWouldLoseTheWrite) {
  table_.Put("r", {{a_, "old"}});
  const auto change = [](const std::optional<std::string>& /*current*/) { return "new"; };
  EXPECT_THROW(table_.Update("r", a_, change, {.timestamp = 5}), Refused);
  for (const int ttl : {0, -1}) {
    EXPECT_THROW(table_.Put("r", {{a_, "new"}}, {.ttl = std::chrono::milliseconds(ttl)}), Refused);
  }
  EXPECT_EQ(table_.GetValue("r", a_), "old");
}

}  // namespace
}  // namespace cellar
