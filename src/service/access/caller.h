#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/task.h"
#include "model/channel.h"
#include "model/token.h"
#include "service/access/access.h"
#include "service/access/users.h"

namespace cellar {

// Who is at the other end of one connection: whoever gave a password, or else its certificate's user, or else its
// address's. All that throws here throws kDenied, or kNotLoggedIn if the answer is nobody.
class Caller {
 public:
  // A browser lends its address to any page, so that is trusted only where pages cannot ask.
  enum class Trust : uint8_t { kCredentials, kAlsoAddress };

  Caller(Access& access, const Channel& channel, Trust trust) : access_(access), channel_(channel), trust_(trust) {}

  // A failure logs out. Repeating the last login costs nothing, and the user of the connection's certificate needs no
  // password.
  Task<> LogIn(std::string_view name, std::string_view password, const std::function<bool()>& is_abandoned);
  void LogOut();
  // For when the channel has changed.
  void Identify();
  bool has_users();
  // Whether the password that it gave has since been changed or removed.
  bool is_revoked();
  bool is_logged_in();

  // Valid until the next call of any kind.
  const User& user() { return is_logged_in() ? *user_ : RefuseStranger(); }
  void RequireLogin() { user(); }

  bool Has(Rights needed) { return Includes(user().grants.server, needed); }
  void Require(Rights needed);
  // With kNone any right to the data will do.
  void Require(Rights needed, const TableName& table);
  void RequireOnBucketType(Rights needed, std::string_view type);
  void RequireReachInto(std::string_view name_space);

  // Makes a token this user's, so that nobody else's can replay it or get in its way.
  void Claim(std::optional<Token>& token);

 private:
  struct Login {
    std::string name;
    std::string password;
    std::string hash;
  };

  bool IsLoggedInWith(std::string_view name, std::string_view password);
  [[nodiscard]] bool takes_password() const { return channel_.is_private() || access_.settings.takes_clear_passwords; }
  [[noreturn]] const User& RefuseStranger() const;
  void RequireHeld(Rights held, Rights needed, std::string_view kind, std::string_view name) const;

  Access& access_;
  const Channel& channel_;
  Trust trust_;
  std::optional<Login> login_;
  uint64_t edition_ = 0;
  std::shared_ptr<const Users> users_;
  const User* user_ = nullptr;
};

}  // namespace cellar
