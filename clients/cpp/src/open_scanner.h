#pragma once

#include "scan_plan.h"
#include "session.h"

namespace cellar::internal {

// A scanner on the server, and the connection that opened it. Its id is used on no other: at another server, or a
// restarted one, it may be someone else's.
class OpenScanner {
 public:
  // Borrows the session. Throws Failure.
  OpenScanner(Session& session, const std::string& table, const wire::TScan& scan)
      : options_(session.options()),
        connection_(session.pool().Acquire()),
        id_(connection_->Call<int32_t>("openScanner", table, scan)) {}
  OpenScanner(const OpenScanner&) = delete;
  OpenScanner& operator=(const OpenScanner&) = delete;
  ~OpenScanner();

  [[nodiscard]] Connection& connection() const { return *connection_; }
  [[nodiscard]] int32_t id() const { return id_; }

 private:
  const ClientOptions& options_;
  Pool::Lease connection_;
  int32_t id_;
};

}  // namespace cellar::internal
