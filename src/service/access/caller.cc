#include "service/access/caller.h"

#include <sodium.h>

#include "base/error.h"
#include "service/access/passwords.h"

namespace cellar {
namespace {

// The user of a server that has none.
const User& Anyone() {
  static const User kAnyone{.name = "", .grants = {Rights::kAdmin}};
  return kAnyone;
}

}  // namespace

void Caller::Identify() {
  // In this order, a change in between is noticed at the next call.
  edition_ = access_.edition();
  users_ = access_.users();
  if (!users_) {
    user_ = channel_.is_private() || !access_.settings.has_tls ? &Anyone() : nullptr;
  } else if (login_) {
    user_ = users_->Named(login_->name);
    if (user_ && user_->password_hash != login_->hash) user_ = nullptr;
  } else {
    user_ = users_->WithCertificate(channel_.certificate_name);
    if (!user_ && trust_ == Trust::kAlsoAddress) user_ = users_->At(channel_.address);
  }
}

bool Caller::is_logged_in() {
  if (edition_ != access_.edition()) Identify();
  return user_ != nullptr;
}

bool Caller::is_revoked() { return login_ && !is_logged_in(); }

bool Caller::has_users() {
  is_logged_in();
  return users_ != nullptr;
}

void Caller::LogOut() {
  if (std::exchange(login_, std::nullopt)) Identify();
}

bool Caller::IsLoggedInWith(std::string_view name, std::string_view password) {
  return login_ && is_logged_in() && login_->name == name && login_->password.size() == password.size() &&
         sodium_memcmp(login_->password.data(), password.data(), password.size()) == 0;
}

Task<> Caller::LogIn(std::string_view name, std::string_view password, const std::function<bool()>& is_abandoned) {
  if (IsLoggedInWith(name, password)) co_return;
  LogOut();
  if (!has_users()) co_return RequireLogin();
  const User* const named = users_->Named(name);
  if (named && named == users_->WithCertificate(channel_.certificate_name)) co_return;
  if (!takes_password()) {
    throw Error(Code::kDenied, "a password from another machine needs TLS; this one may have been overheard");
  }
  bool is_right = false;
  const PasswordChecker::Attempt attempt{channel_.address, name, password, named ? named->password_hash : "",
                                         is_abandoned};
  if (name.size() <= kPasswordBytesMax && password.size() <= kPasswordBytesMax) {
    is_right = co_await access_.passwords().IsRight(attempt);
  }
  // The name stays out of the message, and so out of the log: people type passwords there.
  if (!is_right) throw Error(Code::kNotLoggedIn, "wrong user name or password");
  login_ = Login{std::string(name), std::string(password), attempt.hash};
  Identify();
}

const User& Caller::RefuseStranger() const {
  if (login_) throw Error(Code::kNotLoggedIn, "the password of user {} no longer holds", Public(Quoted(login_->name)));
  if (!users_ || !takes_password()) throw Error(Code::kDenied, "other machines must use TLS, and log in");
  if (!channel_.certificate_name.empty()) {
    throw Error(Code::kNotLoggedIn, "no user has the certificate {}; log in with a password",
                Public(Quoted(channel_.certificate_name)));
  }
  if (trust_ == Trust::kAlsoAddress) {
    throw Error(Code::kNotLoggedIn, "log in with a password or a certificate; no user has the address {}",
                Public(channel_.address.text()));
  }
  throw Error(Code::kNotLoggedIn, "log in with a password or a certificate");
}

void Caller::RequireHeld(Rights held, Rights needed, std::string_view kind, std::string_view name) const {
  if (needed == Rights::kNone && !Reveals(held)) {
    throw Error(Code::kDenied, "user {} has no right on {} {}", Public(Quoted(user_->name)), Public(kind),
                Public(Quoted(name)));
  }
  if (!Includes(held, needed)) {
    throw Error(Code::kDenied, "user {} needs {} on {} {}", Public(Quoted(user_->name)), Public(NamesOf(needed)),
                Public(kind), Public(Quoted(name)));
  }
}

void Caller::Require(Rights needed) {
  if (Has(needed)) return;
  throw Error(Code::kDenied, "user {} needs {} on the server", Public(Quoted(user_->name)), Public(NamesOf(needed)));
}

void Caller::Require(Rights needed, const TableName& table) {
  if (!Has(Rights::kAdmin)) RequireHeld(user_->grants.OnTable(table), needed, "table", table.text());
}

void Caller::RequireOnBucketType(Rights needed, std::string_view type) {
  RequireHeld(user().grants.OnBucketType(type), needed, "bucket type", type);
}

void Caller::RequireReachInto(std::string_view name_space) {
  if (!user().grants.ReachInto(name_space)) RequireHeld(Rights::kNone, Rights::kNone, "namespace", name_space);
}

void Caller::Claim(std::optional<Token>& token) {
  if (!token || user().name.empty()) return;
  // This is stored. Unlike a Fingerprint, it cannot be steered to another user's value.
  const std::string claim = std::string(BytesOf(token->id)) + user_->name;
  crypto_generichash(reinterpret_cast<unsigned char*>(token->id.data()), token->id.size(),
                     reinterpret_cast<const unsigned char*>(claim.data()), claim.size(), nullptr, 0);
}

}  // namespace cellar
