#pragma once

#include <chrono>
#include <string_view>
#include <variant>
#include <vector>

#include "model/token.h"
#include "net/address.h"
#include "net/zookeeper.h"

namespace cellar::hbase {

// A cluster's ZooKeeper, or some of its masters or region servers.
using ClusterUrl = std::variant<net::ZooKeeperUrl, std::vector<net::Address>>;

// From zk://HOST:PORT[,...][/ROOT] or rpc://HOST:PORT[,...]. Throws kInvalidArgument.
ClusterUrl ParseClusterUrl(std::string_view text);

inline constexpr size_t kThreadsMax = 8;

struct Options {
  ClusterUrl url;
  // How long a call goes on trying without progress.
  std::chrono::milliseconds timeout{};
  std::chrono::milliseconds token_window = kDefaultTokenWindow;
  // For rows that scanners have read ahead.
  size_t read_ahead_bytes = 0;
  // The most of one row that the gateway holds in order to filter or rewrite it.
  size_t held_row_bytes_max = 0;
  // That talk to the cluster. They share what may be asked of one server at a time.
  size_t threads = 1;
};

}  // namespace cellar::hbase
