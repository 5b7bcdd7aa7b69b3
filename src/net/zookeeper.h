#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

// NOLINTNEXTLINE(readability-identifier-naming)
struct _zhandle;

namespace cellar::net {

struct ZooKeeperUrl {
  // From zk://HOST:PORT[,...][/ROOT]. Throws kInvalidArgument.
  static ZooKeeperUrl Parse(std::string_view text);

  std::string hosts;
  std::string root;  // Without a last slash, so empty for the top.
};

// One session, which connects and reconnects in the background. Its calls block, and throw kUnavailable.
class ZooKeeperSession {
 public:
  static constexpr std::chrono::seconds kTimeout{10};

  struct Node {
    std::string data;
    int32_t version = 0;
    bool is_of_this_session = false;
  };

  enum class Lifetime : uint8_t { kLasting, kSession };

  // `on_event` is called on another thread when the connection changes, or a node that has been read.
  ZooKeeperSession(const std::string& hosts, std::function<void()> on_event);
  ZooKeeperSession(const ZooKeeperSession&) = delete;
  ZooKeeperSession& operator=(const ZooKeeperSession&) = delete;
  ~ZooKeeperSession();

  [[nodiscard]] bool is_connected() const;
  [[nodiscard]] bool is_expired() const;
  // The address from which this machine reaches ZooKeeper.
  [[nodiscard]] std::string LocalHost() const;

  std::optional<Node> Read(const std::string& path);
  // Also creates its missing parents. Does nothing if it exists.
  void Create(const std::string& path, std::string_view data, Lifetime lifetime);
  void Delete(const std::string& path, int32_t version);

 private:
  std::function<void()> on_event_;
  _zhandle* handle_;
};

}  // namespace cellar::net
