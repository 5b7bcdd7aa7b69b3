#pragma once

#include <google/protobuf/message_lite.h>

#include <map>
#include <memory>
#include <string>

#include "base/concurrency.h"
#include "engine/hbase/attempts.h"
#include "engine/hbase/cell_block.h"

namespace cellar::hbase {

using Message = google::protobuf::MessageLite;

enum class Service : uint8_t { kData, kMaster, kRegistry, kRegionAdmin };

struct Request {
  std::string_view method;
  const Message& message;
  Deadline deadline;
  std::string_view cells{};
  // Such calls have threads of their own on a server, so that it can be found however busy it is.
  bool is_for_meta = false;
  // A longer reply is thrown away as it arrives, and the call fails with OversizedReply.
  size_t reply_bytes_max = std::numeric_limits<size_t>::max();
};

// One connection to one service of one server. Calls are pipelined and finish in any order.
class RpcConnection : public std::enable_shared_from_this<RpcConnection> {
 public:
  // It connects in the background.
  static std::shared_ptr<RpcConnection> Open(net::ClientLoop& loop, net::Address address, Service service);
  RpcConnection(net::ClientLoop& loop, net::Address address) : loop_(loop), address_(std::move(address)) {}

  [[nodiscard]] bool is_closed() const { return closed_; }

  // Needs an open connection. Returns the reply's cells. Throws Setback, or Error.
  Task<Cells> Call(const Request& request, Message& response);

 private:
  struct Pending {
    Deadline sent;
    Deadline deadline;
    Message* response;
    size_t reply_bytes_max;
    Countdown done{};
    Cells cells{};
    std::exception_ptr failure{};
  };

  Detached Run();
  Detached Send();
  Task<> Receive();
  Task<> Fill(std::span<char> missing);
  // False if nobody wants the rest of a frame that starts so.
  bool AdmitLarge(std::string_view start, size_t size);
  std::map<uint64_t, Pending*>::iterator FindCall(uint32_t id);
  void Deliver(const std::shared_ptr<const void>& owner, std::string_view frame);
  void ExpireSoon();
  void Expire();
  void Close(std::string_view reason, const std::exception_ptr& refusal = {});

  net::ClientLoop& loop_;
  net::Address address_;
  std::unique_ptr<net::Stream> stream_ = loop_.NewStream();
  Deadline opened_ = Clock::now();
  Deadline last_heard_ = opened_;
  bool connected_ = false;
  bool sending_ = false;
  bool expiring_ = false;
  bool closed_ = false;

  // By their numbers, whose low bits are their ids.
  std::map<uint64_t, Pending*> pending_;
  uint64_t next_number_ = 0;
  // The calls from this number on are still in `unsent_`.
  uint64_t first_unsent_ = 0;
  std::string unsent_;
};

// The connections to a cluster, opened as they are needed.
class Connections {
 public:
  explicit Connections(net::ClientLoop& loop) : loop_(loop) {}

  // As RpcConnection::Call().
  Task<Cells> Call(const net::Address& address, Service service, const Request& request, Message& response);

 private:
  net::ClientLoop& loop_;
  std::map<std::tuple<std::string, uint16_t, Service>, std::shared_ptr<RpcConnection>, std::less<>> open_;
};

}  // namespace cellar::hbase
