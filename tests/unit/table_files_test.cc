// What reading small entries costs when large ones lie beside them, in bytes that RocksDB reads from its files.

#include <gtest/gtest.h>
#include <rocksdb/perf_context.h>

#include <random>

#include "engine/embedded/database.h"
#include "engine/embedded/page_source.h"
#include "model/limits.h"
#include "support/helpers.h"

namespace cellar::test {
namespace {

using embedded::Check;

class LargeNeighbours : public testing::Test {
 protected:
  // Writes one file. Keys in capitals get values of the largest size, which do not compress.
  void WriteFile(const std::vector<std::string>& keys) {
    std::string large(kValueBytesMax, '\0');
    std::ranges::generate(large, std::minstd_rand());
    for (const std::string& key : keys) Check(db_->Put({}, key, std::isupper(key.back()) != 0 ? large : "small"));
    Check(db_->Flush({}));
  }

  static uint64_t BytesReadBy(const std::function<void()>& read) {
    const uint64_t before = rocksdb::get_perf_context()->block_read_byte;
    read();
    return rocksdb::get_perf_context()->block_read_byte - before;
  }

  TemporaryDirectory directory_;
  embedded::Database db_{
      {.directory = directory_.path(), .block_cache_bytes = 120 * kMiB, .memtable_bytes = 192 * kMiB},
      {},
      nullptr,
      {[](const std::string& failure) { ADD_FAILURE() << failure; }, [](auto /*duration*/) {}}};
};

TEST_F(LargeNeighbours, AGetReadsNoneOfThem) {
  WriteFile({"1A", "2a", "3A", "4a", "5a", "6A"});
  std::string value;
  for (const char* key : {"2a", "4a", "5a"}) {
    EXPECT_LT(BytesReadBy([&] { Check(db_->Get({}, key, &value)); }), 8 * kKiB) << key;
    EXPECT_EQ(value, "small");
  }
  for (const char* key : {"1A", "3A", "6A"}) {
    EXPECT_GE(BytesReadBy([&] { Check(db_->Get({}, key, &value)); }), kValueBytesMax) << key;
  }
}

TEST_F(LargeNeighbours, SeeksReadThemOnlyOnce) {
  WriteFile({"1a", "2a"});
  WriteFile({"3A"});
  const auto seek = [&] {
    const std::unique_ptr<rocksdb::Iterator> entries(db_->NewIterator({}));
    entries->Seek("2");
    EXPECT_TRUE(entries->Valid() && entries->key() == "2a");
  };
  EXPECT_GT(BytesReadBy(seek), 0);
  EXPECT_EQ(BytesReadBy(seek), 0);
}

}  // namespace
}  // namespace cellar::test
