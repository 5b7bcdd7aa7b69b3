// What only other sites get to see of the data directory in tests/samples. tests/server/test_stored_samples.py has the
// rest.

#include <gtest/gtest.h>

#include "crdt/path.h"
#include "engine/embedded/embedded_engine.h"
#include "service/keys/key_name.h"
#include "service/keys/key_store.h"
#include "sites.pb.h"
#include "support/helpers.h"
#include "support/lone_site.h"
#include "support/pieces.h"

namespace cellar::test {
namespace {

class StoredSample : public testing::Test {
 protected:
  embedded::Options OptionsOfCopy() {
    std::filesystem::copy(CELLAR_SAMPLES "/format-1/data", copy_.path(), std::filesystem::copy_options::recursive);
    return {.directory = copy_.path(), .clock = [] { return 1'800'002'000'000; }};
  }

  sites::pb::Book Book() {
    PieceSink sink;
    RunBlocking(RunBlocking(engine_.OpenScanner(TableName::Internal("site"), {}))->Fetch(kUnlimited, sink));
    sites::pb::Book book;
    // It follows its version.
    EXPECT_TRUE(book.ParseFromString(sink.pieces.at(0).cells.at(0).value.substr(sizeof(uint64_t))));
    return book;
  }

  KeyRow Key(const std::string& type, const std::string& bucket) {
    return RunBlocking(keys_.Read(RowOf({{type, bucket}, "k"}), {}));
  }

  TemporaryDirectory copy_;
  ThreadPool pool_{1, "test-pool"};
  embedded::EmbeddedEngine engine_{OptionsOfCopy(), pool_};
  LoneSite site_;
  KeyStore keys_{engine_, site_};
};

TEST_F(StoredSample, HasItsBook) {
  const sites::pb::Book book = Book();
  EXPECT_EQ(book.name(), "here");
  EXPECT_TRUE(book.stopped_cleanly());
  EXPECT_EQ(book.history().runs_size(), 3);
  ASSERT_EQ(book.members_size(), 1);
  EXPECT_EQ(book.members(0).name(), "there");
  EXPECT_NE(book.members(0).neighbourhood(), 0U);
}

TEST_F(StoredSample, OwesItsPeerTheLastChanges) {
  const uint64_t peer = Book().members().at(0).id();
  for (const std::string half : {"filed", "logged"}) {
    SCOPED_TRACE(half);
    for (const char* type : {"counters", "registers", "flags", "maps"})
      EXPECT_TRUE(Key(type, half).outbox.IsOwedTo(peer));
    const KeyRow set = Key("sets", half);
    EXPECT_TRUE(set.outbox.IsOwedTo(peer) && set.outbox.HasRecordsFor(peer));
    ASSERT_GE(set.feed.size(), 4U);
    EXPECT_EQ(set.feed.back().position, set.outbox.last());
    EXPECT_EQ(set.feed.back().delta.clock, set.state.head.clock);
    EXPECT_TRUE(set.feed.back().delta.entries.contains(crdt::MemberPath({}, "after the context")));
    EXPECT_TRUE(set.tags.contains(crdt::MemberPath({}, "removed unseen")));
    EXPECT_TRUE(Key("sets", half + "-deleted").tags.contains(""));
  }
}

}  // namespace
}  // namespace cellar::test
