#include "base/budget.h"

#include <gtest/gtest.h>

#include "support/helpers.h"

namespace cellar::test {
namespace {

class Leases : public testing::Test {
 public:
  size_t FreeBytes() {
    Lease probe(budget);
    size_t bytes = 0;
    while (probe.TryGrowTo(bytes + 1)) ++bytes;
    return bytes;
  }

  BlockingExecutor executor;
  Budget budget{100};
  Lease first{budget};
  Lease second{budget};
  Lease third{budget};
};

TEST_F(Leases, GrowWithinTheBudgetAndNeverShrink) {
  EXPECT_TRUE(first.TryGrowTo(40));
  EXPECT_TRUE(first.TryGrowTo(60));
  EXPECT_TRUE(first.TryGrowTo(10));
  EXPECT_FALSE(second.TryGrowTo(41));
  EXPECT_EQ(FreeBytes(), 40U);
}

TEST_F(Leases, ReturnTheirBytesOnce) {
  ASSERT_TRUE(first.TryGrowTo(60));
  {
    const Lease moved(std::move(first));
    EXPECT_EQ(FreeBytes(), 40U);
  }
  first.Release();  // NOLINT(bugprone-use-after-move): a moved lease must be empty.
  EXPECT_EQ(FreeBytes(), 100U);
}

TEST_F(Leases, WaitInOrderOfArrival) {
  ASSERT_TRUE(first.TryGrowTo(90));
  Started large(executor, second.WaitFor(95));
  Started small(executor, third.WaitFor(10));
  EXPECT_FALSE(large.done());
  EXPECT_FALSE(small.done());
  first.Release();
  large.Finish();
  EXPECT_EQ(FreeBytes(), 5U);
  second.Release();
  small.Finish();
  EXPECT_EQ(FreeBytes(), 90U);
}

TEST_F(Leases, HoldNothingWhileWaitingAndAskForTheWholeBudgetAtMost) {
  ASSERT_TRUE(first.TryGrowTo(50) && second.TryGrowTo(50));
  Started one(executor, first.WaitFor(1000));
  Started other(executor, second.WaitFor(1000));
  one.Finish();
  EXPECT_EQ(FreeBytes(), 0U);
  EXPECT_FALSE(other.done());
  first.Release();
  other.Finish();
  EXPECT_EQ(FreeBytes(), 0U);
}

}  // namespace
}  // namespace cellar::test
