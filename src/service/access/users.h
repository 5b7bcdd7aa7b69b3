#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/ip_address.h"
#include "service/access/rights.h"

namespace cellar {

struct User {
  std::string name;
  // The ways to log in, of which there is at least one.
  std::string password_hash{};
  std::string certificate_name{};
  std::vector<IpRange> addresses{};
  Grants grants{};
};

// What a file of users says. docs/security.md has the format.
class Users {
 public:
  // Throws kInvalidArgument, naming the line.
  static Users Load(const std::string& path);

  // These give null if there is none.
  [[nodiscard]] const User* Named(std::string_view name) const;
  [[nodiscard]] const User* WithCertificate(std::string_view certificate_name) const;
  // The one with the narrowest range that holds it.
  [[nodiscard]] const User* At(const IpAddress& address) const;

  // In order of name.
  [[nodiscard]] const std::vector<User>& all() const { return users_; }

 private:
  std::vector<User> users_;
};

}  // namespace cellar
