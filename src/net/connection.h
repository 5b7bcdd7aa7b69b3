#pragma once

#include <exception>
#include <string_view>

#include "base/budget.h"
#include "base/spool.h"
#include "base/task.h"
#include "model/channel.h"
#include "monitor/client.h"
#include "net/address.h"

namespace cellar::net {

// The peer has gone, or the server is closing the connection. Not an Error: there is nobody to tell.
struct Disconnected : std::exception {};

// What all connections share, which together bounds their memory.
struct Resources {
  // Lets a request of this size and number of list items into memory, after a wait if others have taken it all.
  Task<> Admit(Lease& lease, size_t bytes, size_t items) const;
  // The same without waiting, for a lease that may have to grow.
  [[nodiscard]] bool TryAdmit(Lease& lease, size_t bytes, size_t items) const;
  // Throws kTooLarge.
  void CheckLimits(size_t bytes, size_t items) const;
  [[nodiscard]] size_t request_items_max() const { return request_bytes_max / 128; }

  SpoolSpace& spools;
  // For requests being decoded and carried out.
  Budget& requests;
  size_t request_bytes_max;
};

// One client's stream of bytes. Everything about it happens on one network thread.
class Connection {
 public:
  virtual ~Connection() = default;

  // What has arrived and is not yet consumed. Valid until the next Receive().
  [[nodiscard]] virtual std::string_view input() const = 0;
  virtual void Consume(size_t bytes) = 0;

  // These send any output, and then wait until the input is longer. The second is for the time between requests:
  // it gives false, instead of throwing Disconnected, when no more will come or the server is shutting down.
  virtual Task<> Receive() = 0;
  virtual Task<bool> AwaitRequest() = 0;

  // Ask between requests. False once the server is shutting down and those that had arrived are consumed.
  [[nodiscard]] virtual bool takes_requests() const = 0;

  virtual Spool& output() = 0;
  // Sends `head` and then the output, and clears it. A slow reader only keeps its own task waiting.
  virtual Task<> Flush(std::string_view head) = 0;

  // For a call that is taking long: whether nobody is left to read its reply. A peer that has only finished sending is
  // still there.
  virtual bool IsAbandoned() = 0;

  // Whether the server has a certificate that this connection does not use yet.
  [[nodiscard]] virtual bool can_start_tls() const = 0;
  // Sends the output, and then takes the client's handshake. The input must be empty. Throws Disconnected.
  virtual Task<> StartTls() = 0;

  [[nodiscard]] virtual const Channel& channel() const = 0;
  [[nodiscard]] virtual Address local_address() const = 0;
  [[nodiscard]] virtual monitor::Client& client() const = 0;
  [[nodiscard]] virtual const Resources& resources() const = 0;
};

}  // namespace cellar::net
