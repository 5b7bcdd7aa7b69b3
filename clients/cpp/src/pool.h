#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "connection.h"

namespace cellar::internal {

// Greeted connections to the servers of one cluster. Callable from any thread.
class Pool {
 public:
  struct GiveBack {
    void operator()(Connection* connection) const { pool->Release(std::unique_ptr<Connection>(connection)); }
    Pool* pool = nullptr;
  };
  // Must not outlive the pool.
  using Lease = std::unique_ptr<Connection, GiveBack>;

  // Borrows the options.
  explicit Pool(const ClientOptions& options) : options_(options), tls_(LoadTls(options.tls)) {}

  [[nodiscard]] bool uses_tls() const { return tls_ != nullptr; }

  // Tries each server once at most, and throws Failure if none will do.
  Lease Acquire();

 private:
  std::unique_ptr<Connection> TakeIdle();
  Lease Admit(std::unique_ptr<Connection> connection);
  void Release(std::unique_ptr<Connection> connection);
  // Drops the server's idle connections too: if it hangs, each would cost a retry.
  void Shun(size_t server_index);

  const ClientOptions& options_;
  std::shared_ptr<SSL_CTX> tls_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
  size_t preferred_server_ = 0;
  std::optional<std::string> cluster_id_;
};

}  // namespace cellar::internal
