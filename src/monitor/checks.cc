#include "monitor/checks.h"

#include <sys/resource.h>
#include <unistd.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/bytes.h"
#include "monitor/port.h"

namespace cellar::monitor {
namespace {

namespace fs = std::filesystem;

// Room for compactions, and time to act.
constexpr uintmax_t kFreeBytesMin = 4 * kGiB;
constexpr rlim_t kFileLimitMin = 4096;

bool IsNearlyAll(size_t used, size_t limit) { return used >= limit - limit / 10; }

std::string Size(uintmax_t bytes) {
  return bytes < kGiB ? fmt::format("{} MiB", bytes / kMiB)
                      : fmt::format("{:.1f} GiB", static_cast<double>(bytes) / kGiB);
}

}  // namespace

std::string JsonOf(const std::vector<Check>& checks) {
  boost::json::array list;
  for (const Check& check : checks) {
    list.push_back(
        boost::json::object{{"name", check.name}, {"well", check.well()}, {"found", check.found}, {"fix", check.fix}});
  }
  return boost::json::serialize(
      boost::json::object{{"well", std::ranges::all_of(checks, &Check::well)}, {"checks", std::move(list)}});
}

std::vector<Check> ChecksIn(std::string_view json) {
  std::vector<Check> checks;
  const boost::json::value root = boost::json::parse(json);
  for (const boost::json::value& check : root.at("checks").as_array()) {
    const auto text = [&check](const char* name) { return std::string(check.at(name).as_string()); };
    checks.push_back({text("name"), text("found"), text("fix")});
  }
  return checks;
}

Check CheckDisk(const fs::path& data) {
  const std::string where = Quoted(fs::absolute(data).native());
  std::error_code failure;
  const fs::space_info space = fs::space(data, failure);
  if (failure || ::access(data.c_str(), W_OK | X_OK) != 0) {
    return {"disk", fmt::format("cannot write in {}: {}", where, failure ? failure.message() : LastSystemError()),
            "mount it for writing and give it to the user that runs the server, or choose another --data"};
  }
  Check check{"disk", fmt::format("{} of {} free at {}", Size(space.available), Size(space.capacity), where)};
  if (space.available < std::min(kFreeBytesMin, space.capacity / 10)) {
    check.fix = "free some space or enlarge the disk: writes fail while it is full";
  }
  return check;
}

Check CheckFileLimit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  std::error_code failure;
  const size_t open = std::distance(fs::directory_iterator("/proc/self/fd", failure), {});
  Check check{"files", fmt::format("{} open, of at most {}", open, limit.rlim_cur)};
  if (limit.rlim_cur < kFileLimitMin || IsNearlyAll(open, limit.rlim_cur)) {
    check.fix = "raise the hard limit (LimitNOFILE under systemd, otherwise `ulimit -Hn`), and restart the server";
  }
  return check;
}

std::vector<Check> CheckServer(const fs::path& data) {
  std::vector<Check> checks = {{"server", fmt::format("Cellar {}, process {}", setup.version, ::getpid())}};
  size_t open = 0;
  for (const Port* port : AllPorts()) {
    checks.push_back({std::string(port->name()), "listening on " + port->address});
    open += port->counts().open;
  }
  checks.push_back({"connections", fmt::format("{} open, of at most {}", open, setup.connections_max)});
  if (IsNearlyAll(open, setup.connections_max)) {
    checks.back().fix =
        "find the client that holds so many, or raise --memory and the file limit, which decide the most";
  }
  checks.push_back(CheckFileLimit());
  checks.push_back(CheckDisk(data));
  return checks;
}

Check EngineCheck(bool on_hbase, const std::string& failure) {
  if (failure.empty()) return {"engine", on_hbase ? "the HBase cluster answers" : "the embedded store is open"};
  return {
      "engine", failure,
      on_hbase
          ? "see that ZooKeeper and HBase's master run, and that this machine reaches them by the names they announce"
          : "the server's log names the fault; the store reopens by itself once the disk works and has room"};
}

}  // namespace cellar::monitor
