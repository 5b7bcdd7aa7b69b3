#include "service/access/passwords.h"

#include <re2/re2.h>
#include <sodium.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/error.h"

namespace cellar {
namespace {

// OWASP's setting. More memory would take too much of the smallest --memory.
constexpr uint64_t kPasses = 2;
constexpr size_t kHashMemoryBytes = 19 * kMiB;
// For hashes from other tools.
constexpr uint64_t kPassesMax = 10;
constexpr size_t kHashMemoryBytesMax = 64 * kMiB;

constexpr size_t kWaitingPerAddressMax = 1024;
constexpr int kHasherNiceness = 5;

void StartSodium() {
  if (sodium_init() < 0) throw Error(Code::kInternal, "cannot start libsodium");
}

// One machine can have a whole IPv6 network.
IpAddress MachineOf(const IpAddress& address) { return address.is_v4() ? address : address.Prefix(64); }

}  // namespace

std::string HashPassword(std::string_view password) {
  if (password.empty() || password.size() > kPasswordBytesMax) {
    throw Error(Code::kInvalidArgument, "a password must have 1 to {} bytes", kPasswordBytesMax);
  }
  StartSodium();
  std::array<char, crypto_pwhash_STRBYTES> hash{};
  if (crypto_pwhash_str_alg(hash.data(), password.data(), password.size(), kPasses, kHashMemoryBytes,
                            crypto_pwhash_ALG_ARGON2ID13) != 0) {
    throw Error(Code::kUnavailable, "cannot hash the password: {}", LastSystemError());
  }
  return hash.data();
}

void ValidatePasswordHash(const std::string& hash) {
  StartSodium();
  static const RE2 kForm(R"(\$argon2id\$v=19\$m=(\d+),t=(\d+),p=\d+\$[\w+/]+\$[\w+/]+)");
  size_t kibibytes = 0;
  uint64_t passes = 0;
  if (!RE2::FullMatch(hash, kForm, &kibibytes, &passes) ||
      crypto_pwhash_str_needs_rehash(hash.c_str(), kPasses, kHashMemoryBytes) < 0) {
    throw Error(Code::kInvalidArgument, "`password` takes a whole Argon2id hash; make one with `cellar users hash`");
  }
  if (kibibytes > kHashMemoryBytesMax / kKiB || passes > kPassesMax) {
    throw Error(Code::kInvalidArgument,
                "the hash is over the limit of m={} and t={}; make one with `cellar users hash`",
                kHashMemoryBytesMax / kKiB, kPassesMax);
  }
}

PasswordChecker::PasswordChecker() : decoy_hash_(HashPassword("decoy")) {
  randombytes_buf(key_.data(), key_.size());
  // On Linux this holds for one thread.
  hasher_.Post([] { std::ignore = ::nice(kHasherNiceness); });
}

Task<bool> PasswordChecker::IsRight(const Attempt& attempt) {
  const IpAddress machine = MachineOf(attempt.from);
  const std::shared_ptr<Budget> of_machine = Line({machine, std::nullopt});
  if (std::cmp_greater(of_machine.use_count(), kWaitingPerAddressMax)) {
    throw Error(Code::kUnavailable, "{} logins from this address are waiting; try again", kWaitingPerAddressMax);
  }
  const std::shared_ptr<Budget> of_name = Line({machine, std::string(attempt.name)});
  Lease name_turn(*of_name);
  co_await name_turn.WaitFor(1);
  if (attempt.is_abandoned()) co_return false;
  const Proof proof = ProofOf(attempt.password);
  if (Remembers(attempt.hash, proof)) co_return true;

  Lease machine_turn(*of_machine);
  co_await machine_turn.WaitFor(1);
  bool matches = false;
  const auto verify = [&] {
    const std::string& hash = attempt.hash.empty() ? decoy_hash_ : attempt.hash;
    matches = crypto_pwhash_str_verify(hash.c_str(), attempt.password.data(), attempt.password.size()) == 0;
  };
  co_await hasher_.Run(verify);
  if (!matches || attempt.hash.empty()) co_return false;
  const std::lock_guard lock(mutex_);
  proofs_[attempt.hash] = proof;
  co_return true;
}

std::shared_ptr<Budget> PasswordChecker::Line(const LineName& name) {
  const std::lock_guard lock(mutex_);
  std::weak_ptr<Budget>& known = lines_[name];
  if (std::shared_ptr<Budget> line = known.lock()) return line;
  const auto forget = [this, name](Budget* emptied) {
    const std::unique_ptr<Budget> owned(emptied);
    const std::lock_guard relock(mutex_);
    // Another thread may have begun a new line already.
    if (const auto entry = lines_.find(name); entry != lines_.end() && entry->second.expired()) lines_.erase(entry);
  };
  std::shared_ptr<Budget> line(new Budget(1), forget);
  known = line;
  return line;
}

PasswordChecker::Proof PasswordChecker::ProofOf(std::string_view password) const {
  Proof proof{};
  crypto_generichash(proof.data(), proof.size(), reinterpret_cast<const unsigned char*>(password.data()),
                     password.size(), key_.data(), key_.size());
  return proof;
}

bool PasswordChecker::Remembers(const std::string& hash, const Proof& proof) {
  const std::lock_guard lock(mutex_);
  const auto known = proofs_.find(hash);
  return known != proofs_.end() && sodium_memcmp(known->second.data(), proof.data(), proof.size()) == 0;
}

}  // namespace cellar
