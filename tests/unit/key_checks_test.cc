// What a site refuses to take from another.

#include "service/sites/key_checks.h"

#include <gtest/gtest.h>

#include "crdt/codec.h"
#include "crdt/object.h"
#include "crdt/operation.h"
#include "crdt/path.h"
#include "crdt/value.h"
#include "service/keys/description.h"
#include "service/keys/key_name.h"
#include "support/helpers.h"

namespace cellar::test {
namespace {

using crdt::Kind;

constexpr crdt::Dot kDot{1, 1};
const std::string kRow = RowOf({{"type", "bucket"}, "key"});

bool Takes(std::optional<Kind> kind, const crdt::Entries& entries, const std::string& row = kRow) {
  sites::pb::Key key;
  key.set_row(row);
  key.set_datatype(kind ? static_cast<uint32_t>(*kind) : 0);
  return !FailureOf([&] { sites::ValidateArrived(key, {{}, {}, entries}); });
}

bool TakesPath(std::optional<Kind> kind, const std::string& path) { return Takes(kind, {{path, {{{kDot}}}}}); }

TEST(KeyChecks, ARowIsThatOfItsName) {
  std::string other_shard = kRow;
  other_shard.front() ^= 1;
  EXPECT_TRUE(Takes(Kind::kSet, {}));
  EXPECT_FALSE(Takes(Kind::kSet, {}, other_shard));
  EXPECT_FALSE(Takes(Kind::kSet, {}, RowOf({{"type", "bucket"}, ""})));
}

TEST(KeyChecks, APathFitsTheKindsAroundIt) {
  const std::string set = crdt::FieldPath("", "s", Kind::kSet);
  EXPECT_TRUE(TakesPath(Kind::kMap, crdt::MemberPath(set, "a")));
  EXPECT_FALSE(TakesPath(Kind::kMap, crdt::MemberPath("", "a")));
  EXPECT_FALSE(TakesPath(Kind::kMap, crdt::FieldPath(set, "n", Kind::kCounter)));
  EXPECT_FALSE(TakesPath(Kind::kMap, crdt::FieldPath("", "h", Kind::kHyperLogLog)));
  EXPECT_FALSE(TakesPath(Kind::kSet, set));
  EXPECT_FALSE(TakesPath(Kind::kSet, crdt::PiecePath("\x01")));
  EXPECT_FALSE(TakesPath(Kind::kCounter, crdt::MemberPath("", "a")));
  EXPECT_FALSE(TakesPath(std::nullopt, crdt::MemberPath("", "a")));

  std::string deepest;
  for (size_t depth = 0; depth < crdt::kMapDepthMax; ++depth) deepest = crdt::FieldPath(deepest, "m", Kind::kMap);
  EXPECT_TRUE(TakesPath(Kind::kMap, deepest));
  EXPECT_FALSE(TakesPath(Kind::kMap, crdt::FieldPath(deepest, "n", Kind::kCounter)));
}

TEST(KeyChecks, ABlockHasTheSizeOfSomePrecision) {
  const auto takes = [](const std::string& name, size_t bytes) {
    const crdt::Item block{.dot = kDot, .run = 1, .bytes = std::string(bytes, '\0')};
    return Takes(Kind::kHyperLogLog, {{crdt::PiecePath(name), {{block}}}});
  };
  EXPECT_TRUE(takes("\x0f", 4096));
  EXPECT_FALSE(takes("\x10", 4096));
  for (const size_t bytes : {0, 3, 8192}) EXPECT_FALSE(takes("\x0f", bytes)) << bytes;
}

TEST(KeyChecks, AnObjectHasTheBytesThatItClaims) {
  constexpr size_t kBytes = crdt::kSmallValueBytesMax + 1;
  const auto takes = [](crdt::Total claimed, size_t sent, const IndexTerm& term = {"n_int", "7"}) {
    const crdt::Item sibling{.dot = kDot, .total = claimed, .bytes = Description{{.terms = {term}}}.Encode()};
    const crdt::Item piece{.dot = kDot, .bytes = std::string(sent, 'x')};
    return Takes(std::nullopt, {{"", {{sibling}}}, {crdt::PiecePaths(kDot, kBytes).at(0), {{piece}}}});
  };
  EXPECT_TRUE(takes(kBytes, kBytes));
  EXPECT_FALSE(takes(kBytes, kBytes - 1));
  EXPECT_FALSE(takes(kBytes - 1, kBytes));
  EXPECT_FALSE(takes((crdt::Total{1} << 64) + kBytes, kBytes));
  EXPECT_FALSE(takes(kBytes, kBytes, {"n_int", "seven"}));
}

TEST(KeyChecks, PropertiesAreSuchAsAClientCouldHaveSet) {
  const auto takes = [](const std::string& type, const std::string& json) {
    return Takes(std::nullopt, {{"", {{{.dot = kDot, .bytes = json}}}}}, TypePrefix(0, {}) + "t" + type);
  };
  EXPECT_TRUE(takes("own", R"({"datatype":"hll","hll_precision":4,"of_a_later_version":1})"));
  EXPECT_TRUE(takes("sets", R"({"datatype":"set","n_val":5})"));
  EXPECT_FALSE(takes("sets", R"({"datatype":"map"})"));
  EXPECT_FALSE(takes("", "{}"));
  for (const char* json : {"{", "[]", R"({"n_val":"3"})", R"({"datatype":1})", R"({"hll_precision":64})"}) {
    EXPECT_FALSE(takes("own", json)) << json;
  }
}

TEST(KeyChecks, TotalsWrapAt128Bits) {
  constexpr crdt::Total kHalf = crdt::Total{1} << 126;
  const crdt::Entry entry{{{{1, 1}, 1, kHalf - 1 + kHalf}, {{2, 1}, 1, 5}, {{3, 1}, 1, -kHalf - kHalf}}};
  EXPECT_EQ(crdt::DecodeEntry(crdt::EncodeEntry(entry)), entry);
  EXPECT_TRUE(crdt::CounterValue(entry) == 4);
}

}  // namespace
}  // namespace cellar::test
