#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

namespace cellar {

class PasswordChecker;
class Users;

// Who may use this server. Until it is given users, anyone may do anything. Callable from any thread.
class Access {
 public:
  // Set before any connection is served.
  struct Settings {
    bool has_tls = false;
    // Whether other machines may send passwords without TLS.
    bool takes_clear_passwords = false;
  };

  Access();
  ~Access();

  // They hold from each connection's next request. The first call must come before any connection is served.
  void SetUsers(Users users);
  // Null if there are none.
  [[nodiscard]] std::shared_ptr<const Users> users() const;
  // Changes whenever they do, and is never zero.
  [[nodiscard]] uint64_t edition() const { return edition_; }
  // Only once there are users.
  PasswordChecker& passwords() { return *passwords_; }

  Settings settings;

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Users> users_;
  std::atomic<uint64_t> edition_ = 1;
  std::unique_ptr<PasswordChecker> passwords_;
};

}  // namespace cellar
