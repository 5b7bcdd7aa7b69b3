#include "monitor/report.h"
#include "protocol/admin/handlers.h"

namespace cellar::admin {

Task<> GetMetrics(const Call& call) {
  const auto scrape = [&call] { call.response.body.Append(monitor::Scrape()); };
  co_await call.connection.resources().spools.pool.Run(scrape);
  call.SetContentType("text/plain; version=0.0.4; charset=utf-8");
  call.response.compressible = true;
}

}  // namespace cellar::admin
