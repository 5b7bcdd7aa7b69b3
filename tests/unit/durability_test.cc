// Calls on rows in memory end without suspending unless they wait for a sync, which is what done() shows here.

#include <gtest/gtest.h>

#include <list>

#include "support/test_engine.h"

namespace cellar::test {
namespace {

class Syncs : public testing::Test, public TestEngine {
 public:
  using StartedWrite = Started<std::vector<WriteResult>>;

  Syncs() { Create(); }

  StartedWrite& StartWrite(RowWrite write) {
    const RowWrite& kept = requests_.emplace_back(std::move(write));
    return writes_.emplace_back(executor, engine().Write(table, std::span(&kept, 1)));
  }

  // Returns once the write's sync has begun.
  StartedWrite& StartHeldWrite() {
    const int before = disk.syncs_begun;
    disk.hold_syncs = true;
    StartedWrite& write = StartWrite({"held", {Put("a", "new")}});
    EXPECT_TRUE(Eventually([&] { return disk.syncs_begun > before; }));
    return write;
  }

  bool AwaitReopening() {
    return Eventually([&] { return !FailureOf([&] { engine().BorrowStore(); }); });
  }

  BlockingExecutor executor;

 private:
  std::list<RowWrite> requests_;
  std::list<StartedWrite> writes_;
};

TEST_F(Syncs, NothingShowsAWriteBeforeItsSync) {
  StartedWrite& write = StartHeldWrite();
  const Get get = AllVersionsOf("held");
  PieceSink got;
  Started read(executor, engine().Read(table, std::span(&get, 1), got));
  const std::unique_ptr<Scanner> scanner = Open();
  PieceSink scanned;
  Started scan(executor, scanner->Fetch(10, scanned));
  StartedWrite& if_absent =
      StartWrite({"held", {Put("a", "other")}, Condition{{"f", "a"}, CompareOp::kEqual, ""}, Durability::kAsync});
  StartedWrite& increment = StartWrite({"held", {{ChangeKind::kIncrement, {"f", "a"}, BigEndian(int64_t{1})}}});
  const UpdateFunction look = [](const std::vector<Cell>&) { return Decision(); };
  Started update(executor, engine().Update(table, {get.row, {}, Durability::kAsync}, look));

  // Whatever has been handed back too early runs before this does.
  bool drained = false;
  executor.Post([&] { drained = true; });
  while (!drained) executor.RunOne();
  EXPECT_FALSE(write.done());
  EXPECT_FALSE(read.done());
  EXPECT_FALSE(scan.done());
  EXPECT_FALSE(if_absent.done());
  EXPECT_FALSE(increment.done());
  EXPECT_FALSE(update.done());

  disk.hold_syncs = false;
  EXPECT_TRUE(write.Finish().at(0).applied);
  EXPECT_FALSE(if_absent.Finish().at(0).applied);
  EXPECT_TRUE(increment.Finish().at(0).failure);
  update.Finish();
  read.Finish();
  scan.Finish();
  EXPECT_EQ(got.pieces.at(0).cells.at(0).value, "new");
  EXPECT_TRUE(scanned.pieces == got.pieces);
}

TEST_F(Syncs, AsyncWritesAndReadsOfOtherRowsDoNotWait) {
  StartedWrite& held = StartHeldWrite();
  StartedWrite& write = StartWrite({"other", {Put("a", "1")}, {}, Durability::kAsync});
  const Get get = AllVersionsOf("other");
  PieceSink got;
  Started read(executor, engine().Read(table, std::span(&get, 1), got));
  EXPECT_TRUE(write.done());
  EXPECT_TRUE(read.done());
  disk.hold_syncs = false;
  held.Finish();
  write.Finish();
  read.Finish();
  EXPECT_EQ(got.pieces.at(0).cells.size(), 1U);
}

TEST_F(Syncs, AnAsyncWriteIsSyncedUnasked) {
  const int before = disk.syncs_begun;
  Write({"r", {Put("a", "1")}, {}, Durability::kAsync});
  EXPECT_TRUE(Eventually([&] { return disk.syncs_begun > before; }));
}

TEST_F(Syncs, WritesMadeDuringOneSyncShareTheNext) {
  std::vector<StartedWrite*> writes = {&StartHeldWrite()};
  const int before = disk.syncs_begun;
  for (int i = 0; i < 100; ++i) writes.push_back(&StartWrite({std::to_string(i % 10), {Put("a", std::to_string(i))}}));
  disk.hold_syncs = false;
  for (StartedWrite* write : writes) EXPECT_TRUE(write->Finish().at(0).applied);
  EXPECT_EQ(disk.syncs_begun - before, 1);
}

TEST_F(Syncs, AFailedSyncIsAnUnknownOutcomeAndTheStoreReopens) {
  Write("earlier", {Put("a", "kept")});
  const std::unique_ptr<Scanner> scanner = Open();
  StartedWrite& write = StartHeldWrite();
  StartedWrite& queued = StartWrite({"queued", {Put("a", "1")}});
  const Get get = AllVersionsOf("held");
  PieceSink got;
  Started read(executor, engine().Read(table, std::span(&get, 1), got));
  disk.fail_next_sync = true;
  disk.hold_syncs = false;
  EXPECT_EQ(FailureOf([&] { write.Finish(); }), Code::kOutcomeUnknown);
  EXPECT_EQ(FailureOf([&] { queued.Finish(); }), Code::kOutcomeUnknown);
  EXPECT_EQ(FailureOf([&] { read.Finish(); }), Code::kUnavailable);

  ASSERT_TRUE(AwaitReopening());
  EXPECT_EQ(Cells("earlier").at(0).value, "kept");
  EXPECT_TRUE(Write("later", {Put("a", "1")}).applied);
  EXPECT_EQ(FailureOf([&] { Fetch(*scanner); }), Code::kUnavailable);
}

TEST_F(Syncs, AFailedSyncOfASchemaChangeIsAnUnknownOutcome) {
  disk.fail_next_sync = true;
  EXPECT_EQ(FailureOf([&] { Alter({{"f"}, {"g"}}); }), Code::kOutcomeUnknown);
  ASSERT_TRUE(AwaitReopening());
  EXPECT_TRUE(Write("r", {Put("a", "1")}).applied);
}

}  // namespace
}  // namespace cellar::test
