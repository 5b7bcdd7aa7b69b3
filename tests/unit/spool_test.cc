#include "base/spool.h"

#include <gtest/gtest.h>

#include <random>

#include "base/bytes.h"
#include "support/helpers.h"

namespace cellar::test {
namespace {

class Spools : public testing::Test {
 public:
  static constexpr size_t kMemoryBytes = 128 * kKiB;
  static constexpr size_t kDiskBytes = kMiB;

  std::string Noise(size_t size) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random_());
    return bytes;
  }

  void Append(size_t size) {
    const std::string bytes = Noise(size);
    spool.Append(bytes);
    expected += bytes;
  }

  void FillFileAndMemory() {
    while (spool.file_bytes() == 0) Append(1000);
    Append(1000);
    ASSERT_GE(spool.memory().size(), 1000U);
  }

  [[nodiscard]] bool HoldsExpected() const {
    std::string content(spool.file_bytes(), '\0');
    if (!content.empty()) RunBlocking(spool.ReadFile(0, content));
    return content.append(spool.memory()) == expected && spool.size() == expected.size();
  }

  TemporaryDirectory directory;
  ThreadPool pool{1, "test-pool"};
  SpoolSpace space{directory.path(), Budget(kMemoryBytes), Budget(kDiskBytes), pool};
  Spool spool{space};
  std::string expected;

 private:
  std::minstd_rand random_;
};

TEST_F(Spools, OverflowToANamelessFile) {
  for (const size_t size : {0, 10, 5000, 3000}) Append(size);
  EXPECT_EQ(spool.file_bytes(), 0U);
  for (const size_t size : {10000, 1, 200000, 0, 7, 16000, 16000}) {
    Append(size);
    EXPECT_TRUE(HoldsExpected()) << size;
    EXPECT_LE(spool.memory().size(), kMemoryBytes / 8);
  }
  EXPECT_TRUE(std::filesystem::is_empty(directory.path()));
}

TEST_F(Spools, WorkWhenOthersHoldAllTheMemory) {
  Lease others(space.memory);
  ASSERT_TRUE(others.TryGrowTo(kMemoryBytes));
  Append(100);
  EXPECT_EQ(spool.file_bytes(), 0U);
  for (const size_t size : {5000, 100, 4000, 100}) Append(size);
  EXPECT_GT(spool.file_bytes(), 0U);
  EXPECT_TRUE(HoldsExpected());
}

TEST_F(Spools, OverwriteOnEitherSideOfTheBoundaryAndAcrossIt) {
  FillFileAndMemory();
  for (size_t offset = spool.file_bytes() - 6; offset < spool.file_bytes() + 2; ++offset) {
    const std::string bytes = Noise(4);
    spool.Overwrite(offset, bytes);
    expected.replace(offset, bytes.size(), bytes);
    EXPECT_TRUE(HoldsExpected()) << offset;
  }
}

TEST_F(Spools, TruncateAndCarryOn) {
  FillFileAndMemory();
  const size_t boundary = spool.file_bytes();
  for (const size_t size : {boundary + 1, boundary, boundary - 1, size_t{0}}) {
    spool.Truncate(size);
    expected.resize(size);
    EXPECT_TRUE(HoldsExpected()) << size;
    for (int i = 0; i < 30; ++i) Append(1000);
    EXPECT_TRUE(HoldsExpected()) << size;
  }
}

TEST_F(Spools, LoadIntoMemoryAndCarryOn) {
  FillFileAndMemory();
  RunBlocking(spool.Load());
  EXPECT_TRUE(spool.memory() == expected);
  EXPECT_TRUE(Lease(space.disk).TryGrowTo(kDiskBytes));
  Append(10);
  EXPECT_TRUE(HoldsExpected());
}

TEST_F(Spools, RefuseToPassTheDiskBudgetAndGiveAllBack) {
  FillFileAndMemory();
  EXPECT_EQ(FailureOf([&] { Append(kDiskBytes); }), Code::kUnavailable);
  EXPECT_TRUE(HoldsExpected());
  spool.Clear();
  EXPECT_TRUE(spool.empty());
  EXPECT_TRUE(Lease(space.memory).TryGrowTo(kMemoryBytes));
  EXPECT_TRUE(Lease(space.disk).TryGrowTo(kDiskBytes));
}

}  // namespace
}  // namespace cellar::test
