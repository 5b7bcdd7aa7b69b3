#include <gtest/gtest.h>

#include <algorithm>

#include "engine/embedded/keys.h"
#include "engine/embedded/page.h"
#include "support/helpers.h"

namespace cellar::embedded {
namespace {

using std::string_literals::operator""s;
using test::FailureOf;

// Every string of up to three of the bytes that escaping cares about, in order.
std::vector<std::string> AwkwardStrings() {
  std::vector<std::string> strings = {""};
  for (size_t i = 0; strings[i].size() < 3; ++i) {
    for (const char byte : "\0\1r\xff"s) strings.push_back(strings[i] + byte);
  }
  std::ranges::sort(strings);
  return strings;
}

std::vector<Position> BoundsInOrder(const std::vector<std::string>& qualifiers) {
  std::vector<Position> bounds;
  for (const FamilyId family : {1, 255, 256}) {
    for (const std::string& qualifier : qualifiers) {
      for (const Timestamp timestamp : {kEndOfTime, Timestamp{256}, Timestamp{0}, Timestamp{-1}}) {
        bounds.push_back({family, qualifier, timestamp});
      }
    }
  }
  bounds.push_back(Position::RowEnd());
  return bounds;
}

std::vector<StoredCell> Decode(std::string_view page) {
  std::vector<StoredCell> cells;
  for (PageReader reader(page); reader.cell(); reader.Advance()) cells.push_back(*reader.cell());
  return cells;
}

auto Fields(const StoredCell& cell) {
  return std::tie(cell.family, cell.qualifier, cell.timestamp, cell.value, cell.ttl_ms, cell.deleted_at,
                  cell.server_stamped);
}

TEST(Keys, SortAsTheirPartsDoAndComeApartAgain) {
  const std::vector<std::string> strings = AwkwardStrings();
  const std::vector<Position> bounds = BoundsInOrder(strings);
  ASSERT_TRUE(std::ranges::is_sorted(bounds));
  std::vector<std::string> keys;
  // Space 1 ends with the bytes that also end a row key.
  for (const SpaceId space : {1, 256}) {
    for (const std::string& row : strings) {
      const std::string prefix = RowPrefix(space, row);
      keys.push_back(prefix);
      for (const Position& bound : bounds) {
        const PageKeyView key(keys.emplace_back(PageKey(prefix, bound)));
        ASSERT_TRUE(key.space() == space && key.row() == row && key.row_prefix() == prefix &&
                    key.bound().view() == bound && key.is_tail() == (bound == Position::RowEnd()))
            << Quoted(keys.back());
      }
      keys.push_back(KeyAfterRow(prefix));
    }
    keys.push_back(SpacePrefix(space + 1));
  }
  const auto disorder = std::ranges::adjacent_find(keys, std::greater_equal());
  EXPECT_TRUE(disorder == keys.end()) << Quoted(*disorder);
}

TEST(Keys, KeepTheirStoredBytes) {
  const std::string prefix = RowPrefix(2, "k\0"s);
  EXPECT_EQ(PageKey(prefix, Position::RowEnd()), "r\0\0\0\2k\0\xff\0\1\xff"s);
  EXPECT_EQ(PageKey(prefix, {3, "q", 1}), prefix + "\0\0\0\3q\0\1\x7f\xff\xff\xff\xff\xff\xff\xfe"s);
}

TEST(Keys, ThrowWhenDamaged) {
  EXPECT_EQ(FailureOf([] { std::ignore = PageKeyView(SpacePrefix(1) + "unterminated"); }), Code::kCorruption);
  EXPECT_EQ(FailureOf([] { std::ignore = PageKeyView(RowPrefix(1, "r") + "short").bound(); }), Code::kCorruption);
}

TEST(Pages, RoundTrip) {
  const std::string long_bytes(70000, '\xff');
  const std::vector<StoredCell> cells = {
      {{1, "", kEndOfTime - 1}, ""},           {{1, "", 128}, "own lifetime", 0},
      {{1, "a", 128}, "deleted", kNoTtl, 129}, {{1, long_bytes, 0}, long_bytes, kNoTtl - 1, kEndOfTime - 1, true},
      {{300, long_bytes, 0}, "plain again"},   {{301, "", 5}, "", kNoTtl, kEndOfTime, true},
  };
  for (size_t count = 0; count <= cells.size(); ++count) {
    for (const bool has_earlier_pages : {false, true}) {
      const std::span<const StoredCell> some = std::span(cells).first(count);
      const std::string page = EncodePage(some, has_earlier_pages);
      EXPECT_EQ(HasEarlierPages(page), has_earlier_pages);
      EXPECT_TRUE(std::ranges::equal(Decode(page), some, {}, Fields, Fields)) << count;
    }
  }
}

TEST(Pages, KeepTheirStoredBytes) {
  const std::vector<StoredCell> cells = {{{1, "q", 300}, "v", 5, 6, true}, {{1, "r", 300}, "w"}};
  EXPECT_EQ(EncodePage(cells, true), "\1\x3f\1\1q\xac\2\5\6\1v\2\1r\1w");
}

TEST(Pages, ThrowWhenDamaged) {
  const std::vector<StoredCell> cells = {{{1, "qualifier", 1'000'000}, "value", 1000, 2'000'000}};
  const std::string page = EncodePage(cells, false);
  for (size_t size = 0; size < page.size(); ++size) {
    // The first byte alone is a page without cells.
    if (size == 1) continue;
    EXPECT_EQ(FailureOf([&] { Decode(page.substr(0, size)); }), Code::kCorruption) << size;
  }
  EXPECT_EQ(FailureOf([] { Decode("\0\1"s + std::string(20, '\x80')); }), Code::kCorruption);
  EXPECT_EQ(FailureOf([] { Decode("\0\0"s + std::string(9, '\xff') + "\1value"); }), Code::kCorruption);
}

}  // namespace
}  // namespace cellar::embedded
