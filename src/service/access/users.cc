#include "service/access/users.h"

#include <algorithm>

namespace cellar {

const User* Users::Named(std::string_view name) const {
  const auto found = std::ranges::lower_bound(users_, name, std::less<>(), &User::name);
  return found != users_.end() && found->name == name ? &*found : nullptr;
}

const User* Users::WithCertificate(std::string_view certificate_name) const {
  if (certificate_name.empty()) return nullptr;
  const auto found = std::ranges::find(users_, certificate_name, &User::certificate_name);
  return found == users_.end() ? nullptr : &*found;
}

const User* Users::At(const IpAddress& address) const {
  const User* closest = nullptr;
  size_t most_bits = 0;
  for (const User& user : users_) {
    for (const IpRange& range : user.addresses) {
      if (range.bits < most_bits || !range.Contains(address)) continue;
      closest = &user;
      most_bits = range.bits;
    }
  }
  return closest;
}

}  // namespace cellar
