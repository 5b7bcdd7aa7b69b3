#include "service/about.h"

namespace cellar {

Task<ServerInfo> About::Describe() {
  ServerInfo info;
  info.cluster_id = co_await engine_.ClusterId();
  info.version = CELLAR_VERSION;
  info.features = {"tokens", "bounded-increments"};
  if (settings.riak_http_port) info.features.emplace_back("data-types");
  info.token_window_ms = settings.token_window.count();
  info.now = SystemTime();
  info.riak_http_port = settings.riak_http_port;
  co_return info;
}

}  // namespace cellar
