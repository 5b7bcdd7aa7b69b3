#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <poll.h>

#include <deque>
#include <thread>

#include "base/bytes.h"
#include "base/file_descriptor.h"
#include "engine/hbase/batcher.h"
#include "hbase_rpc.pb.h"

namespace cellar::hbase {
namespace {

// A region server whose rows all have one size. It takes every call that has arrived before it answers the oldest.
class FakeServer {
 public:
  explicit FakeServer(size_t row_bytes) : listener_(::socket(AF_INET, SOCK_STREAM, 0)) {
    AppendCell(row_, "r", {"f", "q", 1, std::string(row_bytes, 'v')});
    sockaddr_in bound{.sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
    socklen_t size = sizeof(bound);
    EXPECT_EQ(::bind(listener_.get(), reinterpret_cast<sockaddr*>(&bound), size), 0);
    EXPECT_EQ(::listen(listener_.get(), 1), 0);
    EXPECT_EQ(::getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&bound), &size), 0);
    address = {"127.0.0.1", ntohs(bound.sin_port)};
    thread_ = std::jthread([this] { Serve(); });
  }

  void HangUp() const {
    ::shutdown(listener_.get(), SHUT_RDWR);
    ::shutdown(client_.get(), SHUT_RDWR);
  }

  net::Address address;
  std::atomic<size_t> most_rows_owed = 0;
  std::atomic<size_t> calls = 0;

 private:
  struct Call {
    uint32_t id;
    size_t rows;
  };

  // The messages here are under 16 KiB, so a length takes one or two bytes.
  static void Take(std::string_view& in, Message& message) {
    const auto first = static_cast<uint8_t>(in[0]);
    const size_t size = first < 128 ? first : first - 128 + (size_t{128} * in[1]);
    in.remove_prefix(first < 128 ? 1 : 2);
    EXPECT_TRUE(message.ParseFromArray(in.data(), static_cast<int>(size)));
    in.remove_prefix(size);
  }

  static std::string Delimited(const Message& message) {
    const size_t size = message.ByteSizeLong();
    return std::string{static_cast<char>(128 + (size % 128)), static_cast<char>(size / 128)} +
           message.SerializeAsString();
  }

  std::string Read(size_t size) {
    std::string bytes(size, '\0');
    bytes.resize(std::max<ssize_t>(::recv(client_.get(), bytes.data(), size, MSG_WAITALL), 0));
    return bytes;
  }

  std::string ReadFrame() {
    const std::string size = Read(sizeof(uint32_t));
    return size.empty() ? size : Read(ReadBigEndian<uint32_t>(size));
  }

  void Answer(const Call& call) {
    pb::ResponseHeader header;
    header.set_call_id(call.id);
    pb::MultiResponse response;
    pb::MultiResponse::RegionOutcome& region = *response.add_region_outcomes();
    std::string cells;
    for (uint32_t index = 0; index < call.rows; ++index) {
      pb::MultiResponse::Outcome& outcome = *region.add_outcomes();
      outcome.set_index(index);
      outcome.mutable_result()->set_cells_in_block(1);
      cells += row_;
    }
    const std::string body = Delimited(header) + Delimited(response) + cells;
    const std::string frame = BigEndian<uint32_t>(body.size()) + body;
    std::ignore = ::send(client_.get(), frame.data(), frame.size(), MSG_NOSIGNAL);
  }

  void Serve() {
    client_ = FileDescriptor(::accept(listener_.get(), nullptr, nullptr));
    Read(std::string_view("HBas..").size());
    ReadFrame();
    std::deque<Call> owed;
    for (size_t rows_owed = 0;; owed.pop_front()) {
      for (pollfd input{client_.get(), POLLIN, 0}; owed.empty() || ::poll(&input, 1, 0) == 1; ++calls) {
        const std::string frame = ReadFrame();
        if (frame.empty()) return;
        std::string_view rest = frame;
        pb::RequestHeader header;
        pb::MultiRequest request;
        Take(rest, header);
        Take(rest, request);
        owed.push_back({header.call_id(), static_cast<size_t>(request.region_actions(0).actions_size())});
        rows_owed += owed.back().rows;
      }
      most_rows_owed = std::max(most_rows_owed.load(), rows_owed);
      Answer(owed.front());
      rows_owed -= owed.front().rows;
    }
  }

  std::string row_;
  FileDescriptor listener_;
  FileDescriptor client_;
  std::jthread thread_;
};

// Gets that give no hint of their size.
class Reader {
 public:
  Reader(const FakeServer& server, size_t reply_bytes_max)
      : server_(server), location_{{}, server.address}, reply_bytes_max_(reply_bytes_max) {}
  // A stopped loop would abandon an open connection. A get that fails shows that it has ended.
  ~Reader() {
    server_.HangUp();
    EXPECT_EQ(GetAtOnce(1), 0);
    loop_.Stop();
  }

  // Returns how many were answered.
  int GetAtOnce(int count) { return RunBlocking(RunOn(loop_, GetAll(count))); }

 private:
  Task<> GetOne(int& answered) {
    Action action{.row = "r", .get = "g", .reply_bytes_max = reply_bytes_max_};
    Submission submission{action, location_, Clock::now() + std::chrono::minutes(5)};
    batcher_.Submit(submission);
    co_await submission.done;
    if (action.found) ++answered;
  }

  Task<int> GetAll(int count) {
    int answered = 0;
    TaskGroup group;
    for (int started = 0; started < count; ++started) group.Start(GetOne(answered));
    co_await group.Join();
    co_return answered;
  }

  const FakeServer& server_;
  Location location_;
  size_t reply_bytes_max_;
  net::ClientLoop loop_{"test"};
  Connections connections_{loop_};
  Batcher batcher_{loop_, connections_};
};

TEST(HBaseBatcher, AsksForFewLargeRowsAtATime) {
  FakeServer server(10 * kMiB);
  Reader reader(server, 12 * kMiB);
  ASSERT_EQ(reader.GetAtOnce(1), 1);
  EXPECT_EQ(reader.GetAtOnce(20), 20);
  EXPECT_LE(server.most_rows_owed, 5);
}

TEST(HBaseBatcher, LearnsFromAReplyThatItThrewAway) {
  FakeServer server(13 * kMiB);
  Reader reader(server, 12 * kMiB);
  ASSERT_EQ(reader.GetAtOnce(1), 0);
  EXPECT_EQ(reader.GetAtOnce(10), 0);
  EXPECT_LE(server.most_rows_owed, 4);
}

TEST(HBaseBatcher, SendsSmallRowsTogetherButOnSeveralOfTheServersThreads) {
  FakeServer server(100);
  Reader reader(server, 12 * kMiB);
  ASSERT_EQ(reader.GetAtOnce(1), 1);
  EXPECT_EQ(reader.GetAtOnce(320), 320);
  EXPECT_EQ(server.calls, 1 + 10);
}

}  // namespace
}  // namespace cellar::hbase
