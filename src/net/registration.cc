#include "net/registration.h"

#include <boost/asio/ip/address.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/error.h"

namespace cellar::net {
namespace {

using Lifetime = ZooKeeperSession::Lifetime;
using Node = ZooKeeperSession::Node;

// Empty if the data has no such string.
std::string FieldOf(const Node& node, const char* name) {
  boost::json::error_code failure;
  const boost::json::value data = boost::json::parse(node.data, failure);
  const boost::json::value* const field = data.is_object() ? data.get_object().if_contains(name) : nullptr;
  return field && field->is_string() ? field->get_string().c_str() : "";
}

std::string DataOf(const Registration& registration, const ZooKeeperSession& session) {
  boost::json::object data;
  for (const auto& [name, listener] : registration.listeners) {
    const auto local_host = [&session] { return session.LocalHost(); };
    data[name] =
        Address{registration.host ? *registration.host : ReachableHost(listener, local_host), listener.port}.text();
  }
  data["clusterId"] = registration.cluster_id;
  data["version"] = registration.version;
  data["instance"] = registration.instance;
  return boost::json::serialize(data);
}

Node ReadOrCreate(ZooKeeperSession& session, const std::string& path, const std::string& data, Lifetime lifetime) {
  std::optional<Node> node = session.Read(path);
  if (!node) {
    session.Create(path, data, lifetime);
    // Another server may have been quicker.
    node = session.Read(path);
  }
  if (!node) throw Error(Code::kUnavailable, "{} is being deleted", Quoted(path));
  return std::move(*node);
}

// The claim outlasts the server. Otherwise one started on the wrong directory would take over its clients.
void ClaimRoot(const Registration& registration, ZooKeeperSession& session, const std::string& path) {
  const std::string claim = boost::json::serialize(boost::json::object{{"clusterId", registration.cluster_id}});
  const std::string owner = FieldOf(ReadOrCreate(session, path, claim, Lifetime::kLasting), "clusterId");
  if (owner == registration.cluster_id) return;
  throw Error(Code::kRefused,
              "ZooKeeper's {0} belongs to other data: its cluster id is {1}, and this server's is {2}. Check --data, "
              "or announce under another root. To hand the root over, stop its servers and run `deleteall {0}` in "
              "zkCli.sh",
              path, Quoted(owner), Quoted(registration.cluster_id));
}

}  // namespace

bool IsWildcard(const std::string& host) {
  boost::system::error_code failure;
  const auto address = boost::asio::ip::make_address(host, failure);
  return !failure && address.is_unspecified();
}

std::string ReachableHost(const Address& listener, const std::function<std::string()>& local_host) {
  if (!IsWildcard(listener.host)) return listener.host;
  std::string local = local_host();
  const auto is_v6 = [](const std::string& host) { return host.find(':') != std::string::npos; };
  if (is_v6(local) && !is_v6(listener.host)) {
    throw Error(Code::kUnavailable, "ZooKeeper is reached over IPv6, but {} is not; give --announce-host",
                listener.text());
  }
  return local;
}

std::string Register(const Registration& registration, ZooKeeperSession& session) {
  const std::string base = registration.url.root + "/cellar";
  // Copies of a data directory have one cluster id but go their own ways. With one name, only one is announced.
  const std::string path =
      base + "/servers/" + (registration.is_gateway ? registration.instance : registration.cluster_id);
  const std::string data = DataOf(registration, session);
  ClaimRoot(registration, session, base);
  Node node = ReadOrCreate(session, path, data, Lifetime::kSession);
  if (!node.is_of_this_session && FieldOf(node, "instance") == registration.instance) {
    session.Delete(path, node.version);
    node = ReadOrCreate(session, path, data, Lifetime::kSession);
  }
  if (!node.is_of_this_session) {
    throw Error(Code::kUnavailable, "a server with a copy of this data is announced, as {}; waiting until it is gone",
                Quoted(node.data));
  }
  return node.data;
}

}  // namespace cellar::net
