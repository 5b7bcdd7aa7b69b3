#include "net/zookeeper.h"

#include <netdb.h>
#include <sys/socket.h>

#define THREADED
#include <zookeeper/zookeeper.h>

#include <algorithm>
#include <array>

#include "base/bytes.h"
#include "base/error.h"
#include "base/file_descriptor.h"
#include "net/address.h"
#include "net/http_target.h"

namespace cellar::net {
namespace {

// Longer data is cut short. Cellar's own nodes are far smaller.
constexpr size_t kDataBytesMax = 16 * kKiB;

void Check(int status, std::string_view action, const std::string& path) {
  if (status != ZOK) throw Error(Code::kUnavailable, "cannot {} {}: {}", action, Quoted(path), zerror(status));
}

bool IsNodeName(std::string_view name) {
  const auto is_printable = [](char byte) { return byte > ' ' && byte <= '~'; };
  return !name.empty() && name != "." && name != ".." && std::ranges::all_of(name, is_printable);
}

zhandle_t* Connect(const std::string& hosts, std::function<void()>& on_event) {
  // The library would log each failed connection, several times a second.
  zoo_set_debug_level({});
  const auto watch = [](zhandle_t* /*handle*/, int /*type*/, int /*state*/, const char* /*path*/, void* context) {
    (*static_cast<std::function<void()>*>(context))();
  };
  const auto timeout_ms = static_cast<int>(std::chrono::milliseconds(ZooKeeperSession::kTimeout).count());
  zhandle_t* const handle = zookeeper_init(hosts.c_str(), watch, timeout_ms, nullptr, &on_event, 0);
  if (!handle) throw Error(Code::kUnavailable, "cannot resolve {}", Quoted(hosts));
  return handle;
}

}  // namespace

ZooKeeperUrl ZooKeeperUrl::Parse(std::string_view text) {
  constexpr std::string_view kScheme = "zk://";
  if (!text.starts_with(kScheme)) {
    throw Error(Code::kInvalidArgument, "{} does not name a ZooKeeper; write zk://HOST:PORT[,...][/ROOT]",
                Quoted(text));
  }
  text.remove_prefix(kScheme.size());
  const size_t slash = text.find('/');
  ZooKeeperUrl url{{}, slash == std::string_view::npos ? "/hbase" : std::string(text.substr(slash))};
  for (const std::string_view server : Split(text.substr(0, slash), ',')) {
    // The library takes an IPv6 host without brackets.
    const Address address = Address::Parse(server);
    url.hosts += fmt::format("{}{}:{}", url.hosts.empty() ? "" : ",", address.host, address.port);
  }
  if (url.root.ends_with('/')) url.root.pop_back();
  if (!url.root.empty() && !std::ranges::all_of(Split(std::string_view(url.root).substr(1), '/'), IsNodeName)) {
    throw Error(Code::kInvalidArgument, "{} is not a ZooKeeper path; write one such as /hbase", Quoted(url.root));
  }
  return url;
}

ZooKeeperSession::ZooKeeperSession(const std::string& hosts, std::function<void()> on_event)
    : on_event_(std::move(on_event)), handle_(Connect(hosts, on_event_)) {}

ZooKeeperSession::~ZooKeeperSession() { zookeeper_close(handle_); }

bool ZooKeeperSession::is_connected() const { return zoo_state(handle_) == ZOO_CONNECTED_STATE; }

bool ZooKeeperSession::is_expired() const { return is_unrecoverable(handle_) != ZOK; }

std::string ZooKeeperSession::LocalHost() const {
  sockaddr_storage storage{};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof(storage);
  if (zookeeper_get_connected_host(handle_, address, &size)) {
    // Connecting a datagram socket only picks a route. Nothing is sent.
    const FileDescriptor probe(::socket(storage.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    std::array<char, NI_MAXHOST> host{};
    if (::connect(probe.get(), address, size) == 0 && ::getsockname(probe.get(), address, &size) == 0 &&
        ::getnameinfo(address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST) == 0) {
      return host.data();
    }
  }
  throw Error(Code::kUnavailable, "cannot tell this machine's address; give --announce-host");
}

std::optional<ZooKeeperSession::Node> ZooKeeperSession::Read(const std::string& path) {
  std::string data(kDataBytesMax, '\0');
  int size = static_cast<int>(data.size());
  Stat stat{};
  const int status = zoo_get(handle_, path.c_str(), 1, data.data(), &size, &stat);
  if (status == ZNONODE) return std::nullopt;
  Check(status, "read", path);
  data.resize(std::max(size, 0));
  return Node{std::move(data), stat.version, stat.ephemeralOwner == zoo_client_id(handle_)->client_id};
}

void ZooKeeperSession::Create(const std::string& path, std::string_view data, Lifetime lifetime) {
  const auto create = [&] {
    return zoo_create(handle_, path.c_str(), data.data(), static_cast<int>(data.size()), &ZOO_OPEN_ACL_UNSAFE,
                      lifetime == Lifetime::kSession ? ZOO_EPHEMERAL : ZOO_PERSISTENT, nullptr, 0);
  };
  int status = create();
  if (status == ZNONODE) {
    Create(path.substr(0, path.rfind('/')), "", Lifetime::kLasting);
    status = create();
  }
  if (status != ZNODEEXISTS) Check(status, "create", path);
}

void ZooKeeperSession::Delete(const std::string& path, int32_t version) {
  const int status = zoo_delete(handle_, path.c_str(), version);
  if (status != ZNONODE) Check(status, "delete", path);
}

}  // namespace cellar::net
