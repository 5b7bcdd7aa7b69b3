#include <algorithm>
#include <random>
#include <ranges>
#include <set>

#include "live.h"

namespace cellar {
namespace {

using Keys = std::vector<std::string>;

static_assert(std::ranges::input_range<Scanner> && !std::ranges::forward_range<Scanner> && std::movable<Scanner>);

class LiveScan : public Live {
 protected:
  void Fill(const auto& keys) {
    std::vector<RowValues> rows;
    rows.reserve(keys.size());
    for (const std::string& key : keys) rows.push_back({key, {{a_, key}}});
    table_.PutMany(rows);
  }

  Keys Scanned(const ScanOptions& options) {
    Keys keys;
    for (const Row& row : table_.Scan(options)) keys.push_back(row.key);
    Keys streamed;
    table_.ScanPieces(options, [&](const Row& row, bool /*more*/) { streamed.push_back(row.key); });
    EXPECT_EQ(streamed, keys);
    return keys;
  }
};

Keys Expected(const std::set<std::string>& all, const ScanOptions& scan) {
  const auto precedes = [&](const std::string& a, const std::string& b) { return scan.reversed ? a > b : a < b; };
  Keys keys;
  for (const std::string& key : all) {
    const bool started = scan.start_row.empty() || !precedes(key, scan.start_row);
    const bool stopped = !scan.stop_row.empty() && !precedes(key, scan.stop_row);
    if (started && !stopped && key.starts_with(scan.prefix)) keys.push_back(key);
  }
  std::ranges::sort(keys, precedes);
  if (scan.limit && *scan.limit < std::ssize(keys)) keys.resize(*scan.limit);
  return keys;
}

TEST_F(LiveScan, AWideRowComesInPieces) {
  std::vector<ColumnValue> values;
  for (int i = 1000; i < 1700; ++i) values.push_back({{"f", std::to_string(i)}, std::string(4000, 'x'), i});
  table_.PutMany({{"a", {values[0]}}, {"b", values}, {"c", values}, {"d", {values[0]}}});
  for (const auto& filter : {std::optional<std::string>(), std::optional<std::string>("PageFilter(9)")}) {
    std::string pieces;
    int64_t next = 1000;
    table_.ScanPieces({.limit = 2, .filter = filter}, [&](const Row& piece, bool more) {
      pieces += piece.key + (more ? "+" : ".");
      for (const Cell& cell : piece.cells) EXPECT_EQ(cell.timestamp, piece.key == "b" ? next++ : 1000);
    });
    EXPECT_EQ(pieces, "a.b+b+b.");
    EXPECT_EQ(next, 1700);
  }
  EXPECT_THROW(table_.ScanPieces({}, [](const Row&, bool) { throw std::domain_error("stop"); }), std::domain_error);
}

TEST_F(LiveScan, AnyBoundsPrefixDirectionAndLimitMatchAModel) {
  std::mt19937 random(1);
  const auto text = [&](size_t longest) {
    std::string bytes(random() % (longest + 1), '\0');
    for (char& byte : bytes) byte = "\0\1\xfe\xff"[random() % 4];
    return bytes;
  };
  // The first is nearer to the prefix 01 than a reversed scan's stop row.
  std::set<std::string> all{'\0' + std::string(40, '\xff')};
  while (all.size() < 60) all.insert(text(2) + text(1) + text(1));
  all.erase("");
  Fill(all);
  for (int round = 0; round < 500; ++round) {
    ScanOptions scan{.start_row = text(2), .stop_row = text(2), .prefix = text(2), .reversed = random() % 2 == 0};
    if (random() % 2 == 0) scan.limit = random() % 5;
    scan.batch_rows = static_cast<int32_t>(1 + random() % 8);
    ASSERT_EQ(Scanned(scan), Expected(all, scan)) << "round " << round;
  }
}

TEST_F(LiveScan, AssigningAnOptionSendsIt) {
  for (const int time : {1, 2, 3}) {
    for (const char* key : {"1", "2", "3"}) table_.Put(key, {{a_, "a"}, {b_, "b"}}, {.timestamp = time});
  }
  ScanOptions options;
  options.start_row = "2";
  options.columns = {b_};
  options.max_versions = 3;
  options.time_range = {.end = 3};
  options.filter = "RowFilter(!=, 'binary:3')";
  std::string seen;
  for (const Row& row : table_.Scan(options)) {
    for (const Cell& cell : row.cells) seen += row.key + cell.value + std::to_string(cell.timestamp) + " ";
  }
  EXPECT_EQ(seen, "2b2 2b1 ");
}

TEST_F(LiveScan, TheRowAfterAReversedPrefixDoesNotCountInAPage) {
  Fill(Keys{"a1", "a2", "a3", "b"});
  EXPECT_EQ(Scanned({.prefix = "a", .reversed = true, .filter = "PageFilter(2)"}), (Keys{"a3", "a2"}));
}

TEST_F(LiveScan, AReversedPrefixMayBeAsLongAsARowKey) {
  const std::string longest(32'767, 'b');
  Fill(Keys{"a", longest, "c"});
  EXPECT_EQ(Scanned({.prefix = longest, .reversed = true}), Keys{longest});
}

TEST_F(LiveScan, ComposesWithViewsAndOutlivesItsClient) {
  Fill(Keys{"1", "2", "3", "4"});
  Scanner scanner = Client(Options()).table(table_.name()).Scan({.batch_rows = 1});
  Keys keys;
  for (std::string& key : scanner | std::views::transform(&Row::key) | std::views::take(2)) keys.push_back(key);
  for (Row& row : std::move(scanner) | std::views::drop(1)) keys.push_back(row.key);
  EXPECT_EQ(keys, (Keys{"1", "2", "4"}));
}

TEST_F(LiveScan, AFailedScanNeverLooksFinished) {
  Scanner scanner = client_.table("missing").Scan();
  EXPECT_THROW(scanner.begin(), Refused);
  EXPECT_THROW(scanner.begin(), Refused);
  EXPECT_THROW((void)table_.Scan({.limit = -1}), Refused);
  EXPECT_THROW((void)table_.Scan({.batch_rows = 0}), Refused);
}

}  // namespace
}  // namespace cellar
