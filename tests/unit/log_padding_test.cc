#include "engine/embedded/log_padding.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "support/test_engine.h"

namespace cellar::test {
namespace {

class PaddedLog : public testing::Test {
 protected:
  // Returns how many zeros follow.
  uint64_t Append(uint64_t bytes) {
    log_ << std::string(bytes, 'x') << std::flush;
    written_ += bytes;
    EXPECT_TRUE(padding_.Follow(bytes).ok());
    return std::filesystem::file_size(path_) - written_;
  }

  std::unique_ptr<rocksdb::FSRandomRWFile> Open() {
    std::unique_ptr<rocksdb::FSRandomRWFile> file;
    EXPECT_TRUE(rocksdb::FileSystem::Default()->NewRandomRWFile(path_, {}, &file, nullptr).ok());
    return file;
  }

  TemporaryDirectory directory_;
  std::string path_ = directory_.path() + "/1.log";
  std::ofstream log_{path_};
  embedded::LogPadding padding_{Open()};
  uint64_t written_ = 0;
};

TEST_F(PaddedLog, SeldomGrowsAndKeepsItsBytes) {
  int growths = 0;
  for (uint64_t zeros = 0; written_ < 2 * kMiB;) {
    const uint64_t before = std::exchange(zeros, Append(1000));
    growths += zeros + 1000 == before ? 0 : 1;
    ASSERT_LE(zeros, 260 * kKiB);
  }
  EXPECT_LT(growths, 25);
  std::ifstream file(path_);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  EXPECT_EQ(bytes.find_first_not_of('x'), written_);
  EXPECT_EQ(bytes.find_last_not_of('\0') + 1, written_);
}

TEST_F(PaddedLog, LargeSyncsAreWrittenOnce) {
  Append(10);
  EXPECT_EQ(Append(kMiB), 0U);
}

TEST_F(PaddedLog, NeverEndsInLessThanAHeaderOfZeros) {
  Append(kMiB);
  // Each sync is a large one, and leaves that many of the zeros.
  for (uint64_t left = 1; left <= 8; ++left) {
    const uint64_t zeros = Append(1);
    EXPECT_GE(Append(zeros - left), 7U);
    Append(kMiB);
  }
}

}  // namespace
}  // namespace cellar::test
