// The parts of the HBase engine that need no cluster.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/error.h"
#include "engine/hbase/cell_block.h"
#include "engine/hbase/locations.h"
#include "engine/hbase/row_selector.h"
#include "model/filter/parse.h"

namespace cellar::hbase {
namespace {

TEST(CellBlock, CellsComeBackAsTheyWentIn) {
  std::string block;
  AppendCell(block, "r", {"f", "", 7, "one"}, CellType::kPut, 1500);
  AppendCell(block, "r", {"g", "q", kEndOfTime, ""});
  AppendCell(block, "s", {"f", "q", 0, "two"});
  std::string_view rest = block;
  std::string_view row = TakeRow(rest);
  EXPECT_EQ(FirstRowOf(rest), "s");
  const RowCell first = TakeCell(row);
  EXPECT_EQ(std::tuple(first.cell.family, first.cell.qualifier, first.cell.timestamp, first.cell.value),
            std::tuple("f", "", 7, "one"));
  EXPECT_EQ(first.cell.ttl_ms, 1500);
  EXPECT_EQ(TakeCell(row).cell.ttl_ms, std::nullopt);
  EXPECT_TRUE(row.empty());
}

TEST(RowSelector, ASelectedCellKeepsItsLifetime) {
  std::string block;
  AppendCell(block, "r", {"f", "q", 7, "one"}, CellType::kPut, 1500);
  Selection selection;
  selection.filter = ParseFilterLanguage("ValueFilter(=, 'regexstring:o')");
  EXPECT_EQ(RowSelector(selection, false).Select(block), block);
}

TEST(CellBlock, ACellThatIsCutShortIsAnError) {
  std::string block;
  AppendCell(block, "row", {"f", "q", 7, "value"}, CellType::kPut, 1500);
  for (size_t size = 0; size < block.size(); ++size) {
    std::string_view cut = std::string_view(block).substr(0, size);
    EXPECT_THROW(TakeCell(cut), Error) << size;
  }
}

bool Overlap(const Region& left, const Region& right) {
  const auto ends_by = [](const Region& region, const std::string& key) {
    return !region.end_key.empty() && region.end_key <= key;
  };
  return !ends_by(left, right.start_key) && !ends_by(right, left.start_key);
}

TEST(Locations, ARegionReplacesAllThatItOverlaps) {
  const std::vector<std::string> keys = {"", "a", "b", "b0", "c", "d", "e", ""};
  std::mt19937 random(1);
  Locations locations;
  std::vector<LocationPointer> model;
  for (int step = 0; step < 500; ++step) {
    const size_t start = random() % (keys.size() - 1);
    const size_t end = std::min(start + 1 + (random() % 3), keys.size() - 1);
    const auto added = std::make_shared<const Location>(Location{{keys[start], keys[end], step, ""}, std::nullopt});
    locations.Add(added);
    std::erase_if(model, [&](const LocationPointer& known) { return Overlap(known->region, added->region); });
    model.push_back(added);
    for (const std::string& key : keys) {
      for (const Place place : {Place{key, false}, Place{key, true}}) {
        const auto holder = std::ranges::find_if(model, [&](const auto& known) { return place.IsIn(known->region); });
        ASSERT_EQ(locations.Find(place), holder == model.end() ? nullptr : *holder) << step << ' ' << key;
      }
    }
  }
}

}  // namespace
}  // namespace cellar::hbase
