#include "engine/hbase/registry.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/bytes.h"
#include "hbase_rpc.pb.h"

namespace cellar::hbase {
namespace {

// One server that does not answer must leave time to ask the others.
constexpr std::chrono::seconds kAskTimeout(3);

net::Address AddressOf(const pb::ServerName& server, std::string_view role) {
  if (server.host().empty()) throw Setback(Setback::Kind::kMisplaced, fmt::format("no server is {} just now", role));
  return ServerAddress(server.host(), server.port());
}

class ZooKeeperRegistry final : public Registry {
 public:
  ZooKeeperRegistry(net::ZooKeeperUrl url, ThreadPool& pool) : url_(std::move(url)), pool_(pool) {}

  Task<net::Address> FindMaster(Deadline /*deadline*/) override { return FindHolder("/master", "the master"); }
  Task<net::Address> FindMeta(Deadline /*deadline*/) override {
    return FindHolder("/meta-region-server", "hbase:meta's");
  }

  Task<std::string> ClusterId(Deadline /*deadline*/) override {
    pb::ClusterId node;
    co_await pool_.Run([&] { Read("/hbaseid", node); });
    co_return node.id();
  }

 private:
  Task<net::Address> FindHolder(const char* name, const char* role) {
    pb::Holder node;
    co_await pool_.Run([&] { Read(name, node); });
    co_return AddressOf(node.server(), role);
  }

  //   node := FF length:u32 skipped "PBUF" message
  void Read(const char* name, Message& message) {
    const std::string path = url_.root + name;
    const std::string data = ReadBytes(path);
    constexpr size_t kHeadBytes = 1 + sizeof(uint32_t);
    const size_t magic = data.size() < kHeadBytes ? 0 : kHeadBytes + ReadBigEndian<uint32_t>(data.substr(1));
    if (magic > data.size() || data.compare(magic, 4, "PBUF") != 0 ||
        !message.ParseFromString(data.substr(magic + 4))) {
      ThrowMalformedReply("a node " + Quoted(path));
    }
  }

  std::string ReadBytes(const std::string& path) {
    std::optional<net::ZooKeeperSession::Node> node;
    try {
      const std::lock_guard lock(mutex_);
      if (!session_ || session_->is_expired()) session_.emplace(url_.hosts, [] {});
      // A read would block until it connects.
      if (!session_->is_connected()) throw Error(Code::kUnavailable, "not connected");
      node = session_->Read(path);
    } catch (const Error& error) {
      throw Setback(Setback::Kind::kMisplaced, fmt::format("ZooKeeper at {}: {}", url_.hosts, error.what()));
    }
    if (!node) throw Setback(Setback::Kind::kMisplaced, fmt::format("ZooKeeper has no node {}", Quoted(path)));
    return std::move(node->data);
  }

  net::ZooKeeperUrl url_;
  ThreadPool& pool_;
  std::mutex mutex_;
  std::optional<net::ZooKeeperSession> session_;
};

// Every master and region server can answer, so it learns of more than it was given.
class RpcRegistry final : public Registry {
 public:
  RpcRegistry(std::vector<net::Address> given, Connections& connections)
      : given_(given.size()), servers_(std::move(given)), connections_(connections) {}

  Task<net::Address> FindMaster(Deadline deadline) override {
    pb::Holder master;
    co_await Ask("GetActiveMaster", master, deadline);
    co_return AddressOf(master.server(), "the master");
  }

  Task<net::Address> FindMeta(Deadline deadline) override {
    co_await LearnServers(deadline);
    pb::MetaLocations meta;
    co_await Ask("GetMetaRegionLocations", meta, deadline);
    pb::ServerName primary;
    for (const pb::MetaLocations::Location& location : meta.locations()) {
      if (location.region().replica() == 0) primary = location.server();
    }
    co_return AddressOf(primary, "hbase:meta's");
  }

  Task<std::string> ClusterId(Deadline deadline) override {
    pb::ClusterId cluster;
    co_await Ask("GetClusterId", cluster, deadline);
    if (cluster.id().empty()) throw Setback(Setback::Kind::kMisplaced, "the cluster has no id yet");
    co_return cluster.id();
  }

 private:
  Task<> LearnServers(Deadline deadline) {
    pb::Servers known;
    co_await Ask("GetBootstrapNodes", known, deadline);
    if (known.servers().empty()) co_return;
    servers_.resize(given_);
    for (const pb::ServerName& server : known.servers()) servers_.push_back(AddressOf(server, "known"));
  }

  Task<> Ask(std::string_view method, Message& response, Deadline deadline) {
    const size_t turn = turn_;
    const net::Address server = servers_[turn % servers_.size()];
    const pb::Empty nothing;
    const Request request{method, nothing, std::min(deadline, Clock::now() + kAskTimeout)};
    try {
      co_await connections_.Call(server, Service::kRegistry, request, response);
    } catch (const Setback&) {
      turn_ = turn + 1;
      throw;
    }
  }

  size_t given_;
  std::vector<net::Address> servers_;
  Connections& connections_;
  size_t turn_ = 0;
};

}  // namespace

net::Address ServerAddress(std::string_view host, uint32_t port) {
  if (host.empty() || !std::ranges::all_of(host, absl::ascii_isgraph) || !std::in_range<uint16_t>(port)) {
    ThrowMalformedReply("an address");
  }
  return {std::string(host), static_cast<uint16_t>(port)};
}

std::unique_ptr<Registry> Registry::Of(const ClusterUrl& url, Connections& connections, ThreadPool& pool) {
  if (const auto* zookeeper = std::get_if<net::ZooKeeperUrl>(&url)) {
    return std::make_unique<ZooKeeperRegistry>(*zookeeper, pool);
  }
  return std::make_unique<RpcRegistry>(std::get<std::vector<net::Address>>(url), connections);
}

}  // namespace cellar::hbase
