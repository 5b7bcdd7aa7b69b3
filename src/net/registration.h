#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "net/address.h"
#include "net/zookeeper.h"

namespace cellar::net {

// What a server says of itself in ZooKeeper. docs/retries.md describes the nodes.
struct Registration {
  ZooKeeperUrl url;
  // By the name of their field.
  std::map<std::string, Address> listeners;
  // Replaces the listeners' hosts.
  std::optional<std::string> host;
  std::string cluster_id;
  std::string version;
  // No two servers with the same one can be running, so a node that has it is left over from a crash.
  std::string instance;
  // Whether any number of servers with its cluster id serve the same data.
  bool is_gateway = false;
};

bool IsWildcard(const std::string& host);
// The listener's host, or for a wildcard this machine's. Throws kUnavailable if the listener does not cover that.
std::string ReachableHost(const Address& listener, const std::function<std::string()>& local_host);

// Makes sure that the server's node exists, and returns its data. After that, any change to the nodes it depends on is
// an event of the session. Throws kRefused if the root belongs to other data, and otherwise kUnavailable.
std::string Register(const Registration& registration, ZooKeeperSession& session);

}  // namespace cellar::net
