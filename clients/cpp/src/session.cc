#include "session.h"

#include "backoff.h"

namespace cellar::internal {
namespace {

Backoff BackoffFor(const ClientOptions& options) {
  return {options.max_retries, options.first_backoff, options.longest_backoff};
}

// For a call that is known to have changed nothing.
[[noreturn]] void GiveUp(const Failure& failure) {
  if (failure.may_pass()) throw Unavailable(failure.what());
  if (failure.kind == Failure::kDenied) throw Denied(failure.what());
  if (failure.kind != Failure::kUnknownMethod) throw Refused(failure.what());
  throw Unsupported(std::string("the server does not offer this call: ") + failure.what());
}

// One write, through all its attempts.
class PendingWrite {
 public:
  PendingWrite(const std::string* table, const Session::Send& send, bool is_idempotent)
      : table_(table), send_(send), is_idempotent_(is_idempotent) {}

  void Attempt(Connection& connection) {
    const bool takes_token = !is_idempotent_ && table_ != nullptr && connection.TakesTokens(*table_);
    const bool needs_token = in_doubt_ && !is_idempotent_;
    // HBase's gateway may serve the same cluster as a Cellar, and would ignore the token.
    if (needs_token && !takes_token) Stop("the next server takes no tokens");
    if (needs_token && Clock::now() >= token_.expiry) Stop("the token's window has passed");
    // While no attempt can have applied, a new token is as good as the last, and is dated afresh.
    if (takes_token && !in_doubt_) token_ = connection.NewToken();
    try {
      send_(connection, takes_token ? token_.text : "");
    } catch (const Failure& failure) {
      if (failure.kind == Failure::kRefused || failure.kind == Failure::kMistimed) connection.ForgetGreeting();
      if (failure.kind == Failure::kMistimed && in_doubt_) repeatable_ = false;
      if (failure.may_have_applied()) {
        in_doubt_ = true;
        repeatable_ = takes_token || is_idempotent_;
      }
      throw;
    }
  }

  [[nodiscard]] bool in_doubt() const { return in_doubt_; }
  [[nodiscard]] bool repeatable() const { return repeatable_; }

 private:
  [[noreturn]] void Stop(const std::string& reason) {
    repeatable_ = false;
    throw Failure(Failure::kBusy, reason);
  }

  const std::string* table_;
  const Session::Send& send_;
  bool is_idempotent_;
  Token token_;
  bool in_doubt_ = false;  // Some attempt may have applied. Only an answer to a later one settles it; no error does.
  bool repeatable_ = true;
};

}  // namespace

Session::Session(ClientOptions options) : options_(std::move(options)) {
  if (options_.servers.empty()) throw Refused("a client needs at least one server address");
  if (options_.user.empty() && !options_.password.empty()) throw Refused("a password needs a user");
  const bool may_be_overheard = !options_.user.empty() && !pool_.uses_tls() && !options_.send_clear_password;
  for (const std::string& server : options_.servers) {
    if (!Address::Parse(server).is_loopback() && may_be_overheard) {
      throw Denied("the password would reach " + server + " in the clear, so it was not sent; use TLS");
    }
  }
  if (options_.connect_timeout.count() <= 0 || options_.call_timeout.count() <= 0) {
    throw Refused("connect_timeout and call_timeout must be positive");
  }
  if (options_.max_retries < 0 || options_.max_update_conflicts < 0 || options_.first_backoff.count() < 0 ||
      options_.longest_backoff.count() < 0) {
    throw Refused("numbers of retries and pauses between them cannot be negative");
  }
}

void Session::Retry(const std::function<void()>& attempt) const {
  Backoff backoff = BackoffFor(options_);
  while (true) {
    try {
      attempt();
      return;
    } catch (const Failure& failure) {
      if (!failure.may_pass() || !backoff.Wait()) GiveUp(failure);
    }
  }
}

void Session::Write(const std::string* table, const Send& send, bool is_idempotent) {
  Backoff backoff = BackoffFor(options_);
  PendingWrite write(table, send, is_idempotent);
  while (true) {
    try {
      write.Attempt(*pool_.Acquire());
      return;
    } catch (const Failure& failure) {
      if (failure.may_pass() && write.repeatable() && backoff.Wait()) continue;
      if (write.in_doubt()) throw OutcomeUnknown(std::string("outcome unknown: ") + failure.what());
      GiveUp(failure);
    }
  }
}

}  // namespace cellar::internal
