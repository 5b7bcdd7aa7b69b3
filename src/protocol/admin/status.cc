#include "monitor/checks.h"
#include "protocol/admin/handlers.h"

namespace cellar::admin {
namespace {

void Answer(const Call& call, const std::vector<monitor::Check>& checks) {
  call.SetContentType("application/json");
  call.response.body.Append(monitor::JsonOf(checks));
}

monitor::Check CheckOf(const sites::PeerStatus& peer) {
  using State = sites::PeerStatus::State;
  constexpr double kLagSecondsMax = 60;
  monitor::Check check{"peer " + (peer.name.empty() ? peer.address : peer.name), std::string(NameOf(peer.state))};
  if (peer.lag_seconds) check.found += fmt::format(", {:.1f} s behind", *peer.lag_seconds);
  if (!peer.problem.empty()) check.found += ": " + peer.problem;
  if (peer.state == State::kUnreachable) {
    check.fix = "start it, or mend the network or --peer; if it is gone for good, `cellar site retire` it";
  } else if (peer.state == State::kRefused || !peer.problem.empty()) {
    check.fix = "remove that cause; replication then goes on by itself";
  } else if (peer.state == State::kStreaming && peer.lag_seconds > kLagSecondsMax) {
    check.fix = "it takes changes more slowly than they are made: check its disk, its load and the network";
  }
  return check;
}

}  // namespace

Task<> GetStatus(const Call& call) {
  SpoolSpace& spools = call.connection.resources().spools;
  std::vector<monitor::Check> checks;
  const auto check = [&] { checks = monitor::CheckServer(spools.directory); };
  co_await spools.pool.Run(check);
  const sites::SiteStatus site = co_await call.services.site.Status();
  for (const sites::PeerStatus& peer : site.peers) {
    if (peer.state != sites::PeerStatus::State::kRetired) checks.push_back(CheckOf(peer));
  }
  Answer(call, checks);
}

// Apart from the rest, as it waits for a cluster that is down.
Task<> GetEngineStatus(const Call& call) {
  std::string failure;
  try {
    co_await call.services.schemas.ListNamespaces();
    // A store that serves only reads refuses even an empty batch.
    KeyStore& keys = call.services.keys;
    if (!monitor::setup.on_hbase) co_await keys.engine().Write(keys.table(), {});
  } catch (const Error& error) {
    failure = error.what();
  }
  Answer(call, {monitor::EngineCheck(monitor::setup.on_hbase, failure)});
}

}  // namespace cellar::admin
