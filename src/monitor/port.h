#pragma once

#include <mutex>
#include <unordered_set>

#include "monitor/client.h"
#include "monitor/operation.h"

namespace cellar::monitor {

// By Closing.
constexpr auto kClosingNames = std::to_array<std::string_view>(
    {"limit", "wrong_protocol", "bad_request", "denied", "client_left", "shutdown", "fault"});

// One listener and its connections.
class Port {
 public:
  // The name is that of its option, such as `riak-pb`, and must last for ever.
  explicit Port(std::string_view name) : name_(name), unknown_(OperationNamed(name, "unknown")) {}

  [[nodiscard]] std::string_view name() const { return name_; }
  // For requests that name no operation.
  [[nodiscard]] Operation& unknown() const { return unknown_; }

  void Add(const Client& client);
  void Remove(const Client& client);
  // As Client's, also for a connection that never became one.
  void NoteClosing(std::string_view client_address, Closing closing, std::string_view reason);

  struct Counts {
    size_t open = 0;
    uint64_t accepted = 0;
    std::array<uint64_t, kClosingNames.size()> closed{};
  };
  [[nodiscard]] Counts counts() const;
  // Those that were active last.
  [[nodiscard]] std::vector<Client::View> Clients(size_t most) const;

  // Set before any connection is served.
  std::string address;

 private:
  std::string_view name_;
  Operation& unknown_;
  std::array<Throttle, kClosingNames.size()> closing_lines_;
  mutable std::mutex mutex_;
  std::unordered_set<const Client*> clients_;
  Counts counts_;
};

// Add them all before any connection is served.
Port& AddPort(std::string_view name);
const std::vector<Port*>& AllPorts();
// Such as "the riak-pb port is 127.0.0.1:8087", or that it is off.
std::string WhereIs(std::string_view port_name);

}  // namespace cellar::monitor
