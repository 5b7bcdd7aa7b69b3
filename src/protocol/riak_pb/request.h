#pragma once

#include <exception>
#include <string_view>

#include "base/bytes.h"
#include "net/connection.h"
#include "protocol/riak_pb/items.h"

namespace google::protobuf {
class MessageLite;
}

namespace cellar::riak_pb {

// The payload of one frame, and its share of the memory for requests.
//
// What a request needs shows only as it is decoded. Waiting for more while holding what is decoded so far would let any
// number of requests into memory. So Require() throws MustWait, the call starts over, and Decode() waits.
class Request {
 public:
  struct MustWait : std::exception {};

  explicit Request(const net::Resources& resources)
      : resources_(resources), spooled_(resources.spools), lease_(resources.requests) {}

  // A payload that arrived in one piece is borrowed, and any other is gathered.
  void Borrow(std::string_view payload) { borrowed_ = payload; }
  void Gather(std::string_view piece) { spooled_.Append(piece); }

  // Throws kInvalidArgument, and as Require().
  Task<> Decode(Layout layout, google::protobuf::MessageLite& message);
  // Call it before changing anything. Throws kTooLarge past the limits of a request.
  void Require(size_t bytes, size_t items);
  // For the services that read large results.
  Lease& lease() { return lease_; }

  // Runs work that is in proportion to the request, off the network thread if that is large.
  template <typename Work>
  Task<> Run(Work& work) {
    if (size() > kQuickBytesMax) {
      co_await resources_.spools.pool.Run(std::ref(work));
    } else {
      work();
    }
  }

 private:
  static constexpr size_t kQuickBytesMax = 64 * kKiB;

  [[nodiscard]] size_t size() const { return borrowed_.size() + spooled_.size(); }

  const net::Resources& resources_;
  std::string_view borrowed_;
  Spool spooled_;
  Lease lease_;
  // The most that has been required.
  size_t bytes_ = 0;
  size_t items_ = 0;
};

}  // namespace cellar::riak_pb
