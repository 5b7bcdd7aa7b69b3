// A step is a filter, in the form that its kind says. One that parses must keep the same cells of a stored table as
// the model does, and HBase's share of it must read back. The input's variant has the scan's direction and versions.

#include "engine/hbase/filter_split.h"
#include "engine/hbase/server_filter.h"
#include "model/filter/parse.h"
#include "support/filter_model.h"
#include "support/test_engine.h"
#include "target.h"

namespace cellar::fuzz {
namespace {

constexpr std::array kParsers = {ParseFilterLanguage, ParseFilterJson, ParseFilterProtobuf};

bool IsRandom(const Filter& filter) {
  const auto* combination = std::get_if<filters::Combination>(&filter.node);
  return combination ? std::ranges::any_of(combination->members, IsRandom)
                     : std::holds_alternative<filters::RandomRow>(filter.node);
}

class FilterTarget final : public Target {
 public:
  FilterTarget() {
    store_.CreateFamilies({test::FamilyWith("f", {}), test::FamilyWith("g", {})});
    const std::array<std::string, 7> values = {"alice", "Bob", "", "30", "é\xff\n", BigEndian<int64_t>(-7), "a"};
    size_t turn = 0;
    for (const std::string row : {"a", "a1", "a2", "b1", "b2", "\xffz"}) {
      for (const Column& column : {Column{"f", ""}, {"f", "age"}, {"f", "name"}, {"g", "name"}}) {
        for (const Timestamp time : {10, 20}) {
          if (++turn % 5 != 0) store_.Write(row, {{ChangeKind::kPut, column, values[turn % values.size()], time}});
        }
      }
    }
    rows_ = test::Fetch(*store_.Open({.selection = {.max_versions = kUnlimited}}));
  }

  void Run(const Input& input) override {
    for (const Step& step : input.steps()) {
      try {
        const std::vector<char> text(step.body().begin(), step.body().end());
        Check(kParsers[step.kind() % kParsers.size()]({text.data(), text.size()}), input.variant(), step.body());
      } catch (const Error& error) {
        Require(
            error.code() == Code::kInvalidArgument || error.code() == Code::kTooLarge || error.code() == Code::kRefused,
            "a bad filter is the client's mistake", error.what());
      }
    }
  }

 private:
  void CheckShareOfHBase(const Filter& filter, hbase::FilterSplit::Read read) const {
    const auto kept_by = [this](const Filter& each) { return test::FilterWholeRows(rows_, each, false, kUnlimited); };
    for (Filter& part : hbase::FilterSplit::Of(filter, read).for_server) {
      const std::string sent = hbase::Serialized(part);
      // The gateway leaves that column out itself.
      if (auto* test = std::get_if<filters::SingleColumnValue>(&part.node)) test->exclude_column = false;
      Require(kept_by(*ParseFilterProtobuf(sent)) == kept_by(part), "a filter for HBase reads back", sent);
    }
  }

  void Check(const std::shared_ptr<const Filter>& filter, uint32_t variant, std::string_view text) {
    CheckShareOfHBase(*filter, hbase::FilterSplit::Read::kGet);
    CheckShareOfHBase(*filter, hbase::FilterSplit::Read::kScan);
    const Scan scan{.reversed = variant % 2 != 0, .selection = {.filter = filter, .max_versions = 1 + (variant / 2)}};
    const std::vector<test::Piece> kept = test::Fetch(*store_.Open(scan));
    if (IsRandom(*filter)) return;
    std::vector<test::Piece> rows = rows_;
    if (scan.reversed) std::ranges::reverse(rows);
    Require(kept == test::FilterWholeRows(rows, *filter, scan.reversed, scan.selection.max_versions),
            "a filter keeps what the model does", text);
  }

  test::TestEngine store_;
  std::vector<test::Piece> rows_;
};

}  // namespace

std::unique_ptr<Target> NewFilterTarget() { return std::make_unique<FilterTarget>(); }

}  // namespace cellar::fuzz
