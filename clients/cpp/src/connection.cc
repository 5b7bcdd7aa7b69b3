#include "connection.h"

#include <algorithm>
#include <random>

#include "wire_types.h"

namespace cellar::internal {
namespace {

using std::chrono::milliseconds;

// Bounds the drift between the two clocks, and how long a table that starts to take tokens goes without.
constexpr std::chrono::minutes kGreetingLifetime{1};

// 132 bits.
std::string RandomId() {
  constexpr std::string_view kDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_~";
  std::random_device entropy;
  std::string id(22, '\0');
  for (char& digit : id) digit = kDigits[entropy() % kDigits.size()];
  return id;
}

}  // namespace

Connection::Connection(size_t server_index, const ClientOptions& options, SSL_CTX* tls)
    : Channel(Address::Parse(options.servers[server_index]), options, tls),
      server_index_(server_index),
      random_id_(RandomId()) {
  if (!options.user.empty()) LogIn(options);
}

void Connection::LogIn(const ClientOptions& options) {
  set_timeout(options.connect_timeout);
  try {
    Call("cellarLogIn", options.user, options.password);
  } catch (const Failure& failure) {
    // HBase's gateway has no logins, and so asks for none.
    if (failure.kind != Failure::kUnknownMethod) throw;
  }
}

void Connection::Greet(const ClientOptions& options) {
  if (greeted_at_ && Clock::now() - *greeted_at_ < kGreetingLifetime) return;
  takes_tokens_.clear();
  set_timeout(options.connect_timeout);
  try {
    const auto info = Call<wire::TCellarInfo>("cellarInfo");
    info_ = {true, info.version, info.clusterId};
    server_time_at_greeting_ = milliseconds(info.nowMs);
    token_window_ = milliseconds(info.tokenWindowMs);
    offers_tokens_ = std::ranges::count(info.features, "tokens") > 0;
  } catch (const Failure& failure) {
    if (failure.kind != Failure::kUnknownMethod) throw;
    GreetHBase();
  }
  greeted_at_ = Clock::now();
  set_is_cellar(info_.is_cellar);
  set_timeout(options.call_timeout);
}

void Connection::GreetHBase() {
  info_ = {};
  offers_tokens_ = false;
  try {
    info_.cluster_id = Call<std::string>("getClusterId");
  } catch (const Failure& failure) {
    if (failure.kind != Failure::kUnknownMethod) throw;
  }
}

bool Connection::TakesTokens(const std::string& table) {
  if (!offers_tokens_) return false;
  const auto known = takes_tokens_.find(table);
  if (known != takes_tokens_.end()) return known->second;
  const bool takes = Call<bool>("cellarTakesTokens", table);
  takes_tokens_.emplace(table, takes);
  return takes;
}

Token Connection::NewToken() {
  const Clock::time_point now = Clock::now();
  const milliseconds server_time = server_time_at_greeting_ + std::chrono::floor<milliseconds>(now - *greeted_at_);
  return {"t1." + std::to_string(server_time.count()) + "." + random_id_ + std::to_string(++tokens_made_),
          now + token_window_};
}

}  // namespace cellar::internal
