#include "monitor/checks.h"
#include "protocol/admin/handlers.h"

namespace cellar::admin {
namespace {

void Answer(const Call& call, const std::vector<monitor::Check>& checks) {
  call.SetContentType("application/json");
  call.response.body.Append(monitor::JsonOf(checks));
}

}  // namespace

Task<> GetStatus(const Call& call) {
  SpoolSpace& spools = call.connection.resources().spools;
  std::vector<monitor::Check> checks;
  const auto check = [&] { checks = monitor::CheckServer(spools.directory); };
  co_await spools.pool.Run(check);
  Answer(call, checks);
}

// Apart from the rest, as it waits for a cluster that is down.
Task<> GetEngineStatus(const Call& call) {
  std::string failure;
  try {
    co_await call.services.schemas.ListNamespaces();
  } catch (const Error& error) {
    failure = error.what();
  }
  Answer(call, {monitor::EngineCheck(monitor::setup.on_hbase, failure)});
}

}  // namespace cellar::admin
