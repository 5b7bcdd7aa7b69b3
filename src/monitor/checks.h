#pragma once

#include <filesystem>
#include <string>
#include <vector>

// What `cellar status` says. These may block briefly.
namespace cellar::monitor {

struct Check {
  [[nodiscard]] bool well() const { return fix.empty(); }

  std::string name;
  std::string found;
  std::string fix{};  // What to do about it, if it is wrong.
};

// {"well": ..., "checks": [{"name": ..., "well": ..., "found": ..., "fix": ...}]}
std::string JsonOf(const std::vector<Check>& checks);
// Throws if it is anything else.
std::vector<Check> ChecksIn(std::string_view json);

Check CheckDisk(const std::filesystem::path& data);
// Of this process.
Check CheckFileLimit();

// Set before any connection is served.
struct Setup {
  std::string version;
  bool on_hbase = false;
  size_t connections_max = 0;
};
inline Setup setup;

// Of the running server, all but its engine.
std::vector<Check> CheckServer(const std::filesystem::path& data);
// `failure` is empty if the engine answered.
Check EngineCheck(bool on_hbase, const std::string& failure);

}  // namespace cellar::monitor
