#include "cli/announce.h"

#include <absl/strings/escaping.h>
#include <sys/stat.h>

#include <fstream>

#include "base/error.h"
#include "model/fingerprint.h"

namespace cellar {
namespace {

// Names the directory whose lock the server holds: a copy of it, here or on another machine, gets another name.
// Gateways hold no lock and may share a directory, so they are told apart by where they listen.
std::string InstanceOf(const ServeOptions& options, const Listening& listening) {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  struct stat status{};
  if (boot.empty() || ::stat(options.data.c_str(), &status) != 0) {
    throw Error(Code::kUnavailable, "cannot identify this server for --announce: {}", LastSystemError());
  }
  Fingerprint instance;
  instance.Add(fmt::format("{} {} {}", boot, status.st_dev, status.st_ino));
  for (const auto& [name, address] : options.hbase ? listening : Listening()) instance.Add(address.text());
  const Digest digest = instance.Finish();
  return absl::BytesToHexString({digest.data(), digest.size()});
}

}  // namespace

net::Registration RegistrationOf(const ServeOptions& options, const net::ZooKeeperUrl& url, const Listening& listening,
                                 std::string cluster_id) {
  net::Registration registration{url,
                                 {},
                                 options.announce_host,
                                 std::move(cluster_id),
                                 CELLAR_VERSION,
                                 InstanceOf(options, listening),
                                 options.hbase.has_value()};
  const std::map<std::string, std::string> fields = {
      {"thrift", "thrift"}, {"rest", "rest"}, {"riak-http", "riakHttp"}, {"riak-pb", "riakPb"}};
  for (const auto& [option, field] : fields) {
    if (listening.contains(option)) registration.listeners[field] = listening.at(option);
  }
  return registration;
}

}  // namespace cellar
