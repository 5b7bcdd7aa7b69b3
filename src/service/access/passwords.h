#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/budget.h"
#include "base/ip_address.h"
#include "base/thread_pool.h"

namespace cellar {

constexpr size_t kPasswordBytesMax = 1024;

// Argon2id with a random salt, as text. Throws kInvalidArgument for an empty or overlong password.
std::string HashPassword(std::string_view password);
// Throws kInvalidArgument, whose message never shows the text: it may be a password.
void ValidatePasswordHash(const std::string& hash);

// Checks passwords on one thread of its own, and remembers the right ones, so that only their first use is slow.
//
// A quick "not yet" from that memory would let a guesser skip the hash. So attempts from one address at one name take
// turns before they may consult it. Addresses then take turns at the thread, and no guesser holds up another machine's
// users for more than one hash.
class PasswordChecker {
 public:
  struct Attempt {
    IpAddress from;
    std::string_view name;
    std::string_view password;
    // Empty if the name has no password. That takes as long as a wrong one.
    std::string hash;
    std::function<bool()> is_abandoned;
  };

  PasswordChecker();

  // Throws kUnavailable if too many from the address are waiting.
  Task<bool> IsRight(const Attempt& attempt);

 private:
  using Proof = std::array<unsigned char, 32>;
  // An address and a name, or an address alone.
  using LineName = std::pair<IpAddress, std::optional<std::string>>;

  std::shared_ptr<Budget> Line(const LineName& name);
  [[nodiscard]] Proof ProofOf(std::string_view password) const;
  bool Remembers(const std::string& hash, const Proof& proof);

  Proof key_{};
  std::string decoy_hash_;
  std::mutex mutex_;
  std::map<std::string, Proof> proofs_;  // By hash.
  std::map<LineName, std::weak_ptr<Budget>> lines_;
  ThreadPool hasher_{1, "cellar-password"};
};

}  // namespace cellar
