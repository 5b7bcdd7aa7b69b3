#include "engine/hbase/options.h"

#include "base/error.h"
#include "net/http_target.h"

namespace cellar::hbase {

ClusterUrl ParseClusterUrl(std::string_view text) {
  constexpr std::string_view kScheme = "rpc://";
  if (text.starts_with("zk://")) return net::ZooKeeperUrl::Parse(text);
  if (!text.starts_with(kScheme)) {
    throw Error(Code::kInvalidArgument,
                "{} does not name a cluster; write zk://HOST:PORT[,...][/ROOT] or rpc://HOST:PORT[,...]", Quoted(text));
  }
  text.remove_prefix(kScheme.size());
  if (text.ends_with('/')) text.remove_suffix(1);
  std::vector<net::Address> servers;
  for (const std::string_view server : net::Split(text, ',')) servers.push_back(net::Address::Parse(server));
  return servers;
}

}  // namespace cellar::hbase
