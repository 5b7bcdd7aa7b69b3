// Replies that a running server with one site cannot be brought to make.

#include <gtest/gtest.h>

#include "protocol/riak_pb/value_encoder.h"
#include "support/helpers.h"

namespace cellar::test {
namespace {

class ProtobufReplies : public testing::Test {
 public:
  static constexpr size_t kFrameBytesMax = 100;

  TemporaryDirectory directory;
  ThreadPool pool{1, "test-pool"};
  SpoolSpace space{directory.path(), Budget(kMiB), Budget(kMiB), pool};
  Spool spool{space};
  riak_pb::Reply reply{spool, kFrameBytesMax};
};

TEST_F(ProtobufReplies, AFrameOverTheLimitIsReplacedAndTheOneBeforeItStays) {
  reply.Begin(2);
  reply.End();
  reply.Begin(81);
  // With its head, tag and length, this fills the frame.
  reply.Bytes(1, std::string(kFrameBytesMax - 7, 'x'));
  EXPECT_EQ(FailureOf([&] { reply.Unsigned(2, 0); }), Code::kTooLarge);
  reply.Begin(0);
  reply.End();
  EXPECT_EQ(spool.memory(), std::string_view("\0\0\0\1\2\0\0\0\1\0", 10));
}

TEST_F(ProtobufReplies, AMergedCounterBeyond64BitsIsAnError) {
  using Limits = std::numeric_limits<int64_t>;
  riak_pb::ValueEncoder encoder(reply, crdt::Kind::kCounter, {.counter = 1}, [] {});
  reply.Begin(53);
  EXPECT_EQ(FailureOf([&] { encoder.Counter(crdt::Total{Limits::max()} + 1); }), Code::kRefused);
  EXPECT_EQ(FailureOf([&] { encoder.Counter(crdt::Total{Limits::min()} - 1); }), Code::kRefused);
  EXPECT_FALSE(reply.has_fields());
}

}  // namespace
}  // namespace cellar::test
