#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>

#include "base/bytes.h"
#include "cli/security.h"
#include "engine/hbase/options.h"
#include "net/credentials.h"
#include "net/zookeeper.h"

namespace cellar {

constexpr size_t kMemoryBytesMin = 128 * kMiB;

struct ServeOptions {
  // On HBase it holds only spools.
  std::filesystem::path data;
  std::filesystem::path backups;  // Empty for none.
  std::optional<hbase::ClusterUrl> hbase;
  std::chrono::seconds hbase_timeout{};
  size_t hbase_threads = 1;
  // Empty for a listener that is off.
  std::optional<net::Address> thrift;
  std::optional<net::Address> rest;
  std::optional<net::Address> riak_http;
  std::optional<net::Address> riak_pb;
  std::optional<net::Address> admin;
  SecurityOptions security;
  size_t memory_bytes = 0;
  std::chrono::seconds scanner_timeout{};
  std::chrono::seconds token_window{};
  std::chrono::milliseconds slow_time{};
  std::optional<net::ZooKeeperUrl> announce;
  std::optional<std::string> announce_host;
  std::string site;
  std::vector<net::Address> peers;
  net::Credentials peer_credentials;
  std::chrono::seconds compare_every{};
};

// Those that are on, by the names of their options.
std::map<std::string, net::Address> ListenersOf(const ServeOptions& options);
// Throws if a file is bad, or a listener would be open to anyone.
Security LoadSecurity(const ServeOptions& options);

// Runs the server until SIGTERM or SIGINT. Throws if it cannot start.
void Serve(const ServeOptions& options);

}  // namespace cellar
