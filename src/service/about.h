#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"

namespace cellar {

// What a client needs in order to use more than HBase offers. docs/retries.md describes the fields.
struct ServerInfo {
  std::string version;
  std::string cluster_id;
  std::vector<std::string> features;
  int64_t token_window_ms = 0;
  Timestamp now = 0;
  std::optional<uint16_t> riak_http_port;
};

class About {
 public:
  // Set before any connection is served.
  struct Settings {
    std::chrono::milliseconds token_window = kDefaultTokenWindow;
    std::optional<uint16_t> riak_http_port{};
  };

  explicit About(Engine& engine) : engine_(engine) {}

  Task<ServerInfo> Describe();

  Settings settings;

 private:
  Engine& engine_;
};

}  // namespace cellar
