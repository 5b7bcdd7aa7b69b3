#include "service/access/access.h"

#include "service/access/passwords.h"
#include "service/access/users.h"

namespace cellar {

Access::Access() = default;

Access::~Access() = default;

void Access::SetUsers(Users users) {
  if (!passwords_) passwords_ = std::make_unique<PasswordChecker>();
  const std::lock_guard lock(mutex_);
  users_ = std::make_shared<const Users>(std::move(users));
  ++edition_;
}

std::shared_ptr<const Users> Access::users() const {
  const std::lock_guard lock(mutex_);
  return users_;
}

}  // namespace cellar
