// Races the embedded engine against the model. CELLAR_SEEDS sets how many seeds each shape runs, and
// CELLAR_FIRST_SEED where they start.

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <list>

#include "support/model.h"
#include "support/setting.h"
#include "support/test_engine.h"
#include "support/workload.h"

namespace cellar::test {
namespace {

std::string Describe(const RowWrite& write) {
  constexpr std::array kKinds = {
      "put",           "increment", "append", "replace", "delete-version", "delete-column", "delete-family-version",
      "delete-family", "delete-row"};
  std::string text = fmt::format("{} changes to {}", write.changes.size(), Quoted(write.row));
  if (write.condition) text += " if " + Quoted(write.condition->column);
  for (const Change& change : std::span(write.changes).first(std::min<size_t>(write.changes.size(), 8))) {
    text += fmt::format(", {} {}", kKinds.at(static_cast<size_t>(change.kind)), Quoted(change.column));
    if (change.timestamp) text += fmt::format("@{}", *change.timestamp);
    if (change.ttl_ms) text += fmt::format(" ttl {}", *change.ttl_ms);
  }
  return text;
}

void ExpectSame(const std::vector<Cell>& engine, const std::vector<Cell>& model) {
  const auto [ours, theirs] = std::ranges::mismatch(engine, model);
  const auto show = [](auto cell, auto end) { return cell == end ? "nothing" : testing::PrintToString(*cell); };
  EXPECT_TRUE(ours == engine.end() && theirs == model.end())
      << "the engine has " << show(ours, engine.end()) << " where the model has " << show(theirs, model.end());
}

void ExpectSame(std::span<const Piece> engine, std::span<const Piece> model) {
  const auto [ours, theirs] = std::ranges::mismatch(engine, model);
  EXPECT_EQ(engine.size(), model.size());
  if (ours == engine.end() || theirs == model.end()) return;
  SCOPED_TRACE("in row " + Quoted(theirs->row));
  EXPECT_EQ(ours->row, theirs->row);
  EXPECT_EQ(ours->more, theirs->more);
  ExpectSame(ours->cells, theirs->cells);
}

// Small buffers add background flushes, and reads that have to leave the quick turn.
embedded::Options OptionsFor(uint64_t seed) {
  embedded::Options options;
  if (seed % 3 == 0) options.block_cache_bytes = options.tail_cache_bytes = options.memtable_bytes = 256 * kKiB;
  return options;
}

class Race {
 public:
  Race(uint64_t seed, const Shape& shape)
      : store_(OptionsFor(seed)),
        random_(seed, shape, model_),
        batch_rows_max_(shape.rows),
        clock_steps_back_(seed % 2 == 0) {
    const Model::Families families = {{"f", random_.SomeRetention()}, {"z", random_.SomeRetention()}};
    store_.CreateFamilies(SchemasOf(families));
    model_.SetFamilies(families);
  }

  void Step() {
    struct Action {
      int weight;
      void (Race::*run)();
    };
    static constexpr std::array<Action, 13> kActions = {{{130, &Race::Write},
                                                         {16, &Race::Update},
                                                         {40, &Race::Read},
                                                         {16, &Race::OpenScanner},
                                                         {24, &Race::FetchSome},
                                                         {50, &Race::MoveClock},
                                                         {4, &Race::Flush},
                                                         {4, &Race::CompactFiles},
                                                         {3, &Race::CompactAndCount},
                                                         {2, &Race::Reopen},
                                                         {3, &Race::AddOrDropFamily},
                                                         {3, &Race::ChangeRetention},
                                                         {1, &Race::Truncate}}};
    int total = 0;
    for (const Action& action : kActions) total += action.weight;
    int64_t drawn = random_.Below(total);
    const Action* action = kActions.data();
    for (; drawn >= action->weight; ++action) drawn -= action->weight;
    (this->*action->run)();
  }

  void Finish() {
    DrainScanners();
    CompactAndCount();
    Scan everything;
    everything.selection.max_versions = kUnlimited;
    ExpectSame(Fetch(*store_.Open(everything)), model_.Read(everything));
  }

  [[nodiscard]] std::string History() const {
    std::string text;
    for (const std::string& line : history_) text += line + '\n';
    for (const auto& [name, family] : model_.families()) {
      text += fmt::format("family {}: versions {} to {}, ttl {}, keep deleted {}\n", name, family.min_versions,
                          family.max_versions, family.ttl_seconds, static_cast<int>(family.keep_deleted));
    }
    return text;
  }

 private:
  struct OpenScan {
    std::unique_ptr<Scanner> scanner;
    std::vector<Piece> expected;
    size_t fetched = 0;
  };

  static std::vector<FamilySchema> SchemasOf(const Model::Families& families) {
    std::vector<FamilySchema> schemas;
    for (const auto& [name, retention] : families) schemas.push_back(FamilyWith(name, retention));
    return schemas;
  }

  void Note(std::string_view event) {
    history_.push_back(fmt::format("at {}: {}", model_.now(), event));
    if (history_.size() > 40) history_.pop_front();
  }

  void CheckRow(const std::string& row) { ExpectSame(store_.Cells(row), model_.Read(AllVersionsOf(row)).cells); }

  void Write() {
    std::vector<RowWrite> writes(random_.OneIn(40) ? batch_rows_max_ : random_.OneOf({1, 1, 1, 3}));
    for (RowWrite& write : writes) write = random_.SomeWrite();
    const std::vector<WriteResult> results = RunBlocking(store_.engine().Write(store_.table, writes));
    for (size_t i = 0; i < writes.size(); ++i) {
      ASSERT_LT(i, results.size());
      Note(Describe(writes[i]));
      WriteResult expected;
      const std::optional<Code> failure = FailureOf([&] { expected = model_.Write(writes[i]); });
      EXPECT_EQ(FailureOf([&] {
                  if (results[i].failure) std::rethrow_exception(results[i].failure);
                }),
                failure);
      EXPECT_EQ(results[i].applied, expected.applied);
      ExpectSame(results[i].cells, expected.cells);
      if (failure && writes[i].failure_ends_batch) writes.resize(i + 1);
    }
    EXPECT_EQ(results.size(), writes.size());
    CheckRow(writes.back().row);
  }

  void Update() {
    RowWrite write = random_.SomeWrite();
    write.condition.reset();
    Note("update with " + Describe(write));
    const auto selection = std::make_shared<Selection>();
    selection->columns = random_.SomeColumns();
    const bool declines = random_.OneIn(8);
    std::vector<Cell> seen;
    const UpdateFunction decide = [&](const std::vector<Cell>& current) {
      seen = current;
      if (declines) throw Error(Code::kUnsupported, "declined");
      return Decision{write.changes};
    };
    const std::optional<Code> failure = FailureOf([&] {
      RunBlocking(store_.engine().Update(store_.table, {write.row, selection->columns, write.durability}, decide));
    });
    ExpectSame(seen, model_.Read(Get{write.row, selection}).cells);
    EXPECT_EQ(failure, declines ? Code::kUnsupported : FailureOf([&] { model_.Write(write); }));
    CheckRow(write.row);
  }

  void Read() {
    Note("get");
    std::vector<Get> gets(random_.Below(4) + 1);
    std::vector<Piece> expected;
    for (Get& get : gets) {
      get = random_.SomeGet();
      expected.push_back(model_.Read(get));
    }
    ExpectSame(store_.Read(gets), expected);
  }

  void OpenScanner() {
    Note("open a scanner");
    const Scan scan = random_.SomeScan();
    scans_.push_back({store_.Open(scan), model_.Read(scan)});
    if (scans_.size() > 4) FetchFrom(scans_.begin(), kUnlimited);
  }

  void FetchSome() {
    if (scans_.empty()) return;
    const auto scan = std::next(scans_.begin(), random_.Below(std::ssize(scans_)));
    FetchFrom(scan, random_.Below((std::ssize(scan->expected) / 2) + 3));
  }

  void FetchFrom(std::list<OpenScan>::iterator scan, int64_t count) {
    Note("fetch");
    const auto rest = std::span(scan->expected).subspan(scan->fetched);
    const int64_t due = std::min(count, std::ssize(rest));
    ExpectSame(Fetch(*scan->scanner, count), rest.first(due));
    scan->fetched += due;
    if (due < count) scans_.erase(scan);
  }

  void DrainScanners() {
    while (!scans_.empty()) FetchFrom(scans_.begin(), kUnlimited);
  }

  void MoveClock() {
    int64_t step = random_.OneOf({1, 1, 1, 1, 2, 2, 3, 10});
    if (random_.OneIn(8)) step = random_.OneOf({995, 1000, 5000});
    // After a step back, the moment at which a delete is forgotten is uncertain by that step.
    if (random_.OneIn(30)) step = random_.OneOf({3 * kDayMs, clock_steps_back_ ? 8 * kDayMs : (7 * kDayMs) - 2});
    if (clock_steps_back_ && random_.OneIn(8)) step = -random_.OneOf({1, 3, 1000});
    const Timestamp next = model_.now() + step;
    if (step < 0) Compact(model_.MayReviveDeletes(next));
    if (step > 0 && model_.MayUncoverVersions(next)) Compact(false);
    store_.now = next;
    model_.SetClock(next);
  }

  void Flush() {
    Note("flush");
    store_.Flush();
  }

  void CompactFiles() {
    Note("compact files");
    store_.CompactFiles();
  }

  void Compact(bool major) {
    Note(major ? "major compact" : "compact");
    store_.Compact(major);
    model_.Compact(major);
  }

  void CompactAndCount() {
    Compact(random_.OneIn(3));
    EXPECT_EQ(store_.StoredInTable().cells, model_.CountVersions());
  }

  void Reopen() {
    DrainScanners();
    Note("reopen");
    store_.Reopen();
  }

  void SetFamilies(const Model::Families& families) {
    Note("alter");
    store_.Alter(SchemasOf(families));
    model_.SetFamilies(families);
  }

  void AddOrDropFamily() {
    Model::Families families = model_.families();
    const std::string name = random_.AnyFamilyName();
    if (families.erase(name) == 0) families[name] = random_.SomeRetention();
    if (!families.empty()) SetFamilies(families);
  }

  void ChangeRetention() {
    Model::Families families = model_.families();
    Retention& family = families.at(random_.SomeFamily());
    const Retention other = random_.SomeRetention();
    if (random_.OneIn(2) && family.keep_deleted != KeepDeleted::kUntilTtl) {
      family.max_versions = std::max(std::min(family.max_versions, other.max_versions), family.min_versions);
      family.ttl_seconds = std::min(family.ttl_seconds, other.ttl_seconds);
    } else {
      // Anything but lowering has one outcome only once all that is hidden has been reclaimed.
      Compact(family.keep_deleted != other.keep_deleted);
      family = other;
    }
    SetFamilies(families);
  }

  void Truncate() {
    Note("truncate");
    store_.Truncate();
    model_.Truncate();
    for (const OpenScan& scan : scans_) EXPECT_EQ(FailureOf([&] { Fetch(*scan.scanner); }), Code::kRefused);
    scans_.clear();
  }

  TestEngine store_;
  Model model_{kStartTime};
  Workload random_;
  int batch_rows_max_;
  bool clock_steps_back_;
  std::list<OpenScan> scans_;
  std::deque<std::string> history_;
};

void RunRaces(const Shape& shape, uint64_t default_seeds) {
  const uint64_t first = Setting("CELLAR_FIRST_SEED", 1);
  for (uint64_t seed = first; seed < first + Setting("CELLAR_SEEDS", default_seeds); ++seed) {
    SCOPED_TRACE(fmt::format("replay with CELLAR_FIRST_SEED={} CELLAR_SEEDS=1", seed));
    Race race(seed, shape);
    const auto failed = testing::Test::HasFailure;
    EXPECT_NO_THROW({
      for (int step = 0; step < shape.steps && !failed(); ++step) race.Step();
      if (!failed()) race.Finish();
    });
    ASSERT_FALSE(failed()) << "the last steps were:\n" << race.History();
  }
}

TEST(EngineAgreesWithModel, OnSmallRows) {
  RunRaces({.steps = 800, .rows = 3, .qualifiers = 3, .value_bytes_max = 12, .bulk_changes_max = 4}, 8);
}

TEST(EngineAgreesWithModel, OnManyRows) {
  RunRaces({.steps = 500, .rows = 60, .qualifiers = 6, .value_bytes_max = 2000, .bulk_changes_max = 10}, 3);
}

TEST(EngineAgreesWithModel, OnRowsThatSplitAndCollapse) {
  RunRaces({.steps = 500, .rows = 3, .qualifiers = 12, .value_bytes_max = 5000, .bulk_changes_max = 24}, 6);
}

TEST(EngineAgreesWithModel, OnLongColumns) {
  RunRaces({.steps = 200, .rows = 2, .qualifiers = 2, .value_bytes_max = 400, .bulk_changes_max = 400}, 4);
}

TEST(EngineAgreesWithModel, OnWideRows) {
  RunRaces({.steps = 100, .rows = 2, .qualifiers = 2500, .value_bytes_max = 40, .bulk_changes_max = 2400}, 3);
}

TEST(EngineAgreesWithModel, OnRowsOfMegabytes) {
  RunRaces({.steps = 100, .rows = 2, .qualifiers = 700, .value_bytes_max = 16000, .bulk_changes_max = 700}, 2);
}

TEST(EngineAgreesWithModel, OnColumnsOfMegabytes) {
  RunRaces({.steps = 100, .rows = 1, .qualifiers = 3, .value_bytes_max = 60000, .bulk_changes_max = 200}, 3);
}

}  // namespace
}  // namespace cellar::test
