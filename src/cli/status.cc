#include "cli/status.h"

#include <fcntl.h>
#include <netdb.h>
#include <sys/file.h>

#include "base/error.h"
#include "base/file_descriptor.h"
#include "cli/exit.h"
#include "cli/rows/grid.h"
#include "cli/rows/text.h"
#include "engine/hbase/hbase_engine.h"
#include "monitor/checks.h"
#include "net/http_client.h"

namespace cellar {
namespace {

using monitor::Check;
using Checks = std::vector<Check>;

constexpr std::chrono::seconds kPatience(10);
constexpr const char* kCorrectIt = "correct that: the server will not start with it";

// It binds without listening, which does not keep a starting server from the port.
Check CheckPort(const std::string& name, const net::Address& address) {
  const auto cannot = [&](std::string_view reason, const std::string& fix) {
    return Check{name, fmt::format("cannot listen on {}: {}", address.text(), reason),
                 fix + "give --" + name + " another address, or off"};
  };
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found)) {
    return cannot(::gai_strerror(error), "");
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, &::freeaddrinfo);
  const FileDescriptor socket(::socket(found->ai_family, SOCK_STREAM, 0));
  const int yes = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  if (::bind(socket.get(), found->ai_addr, found->ai_addrlen) == 0) return {name, address.text() + " is free"};
  const bool taken = errno == EADDRINUSE;
  return cannot(LastSystemError(),
                taken ? fmt::format("stop what `ss -ltnp sport = {}` names, or ", address.port) : "");
}

Check CheckCluster(const ServeOptions& options) {
  try {
    ThreadPool pool(1, "cellar-pool");
    hbase::Connect({*options.hbase, std::min(options.hbase_timeout, kPatience), options.token_window, kMiB, kMiB},
                   pool);
    return monitor::EngineCheck(/*on_hbase=*/true, "");
  } catch (const Error& error) {
    return monitor::EngineCheck(/*on_hbase=*/true, error.what());
  }
}

bool IsLocked(const std::filesystem::path& data) {
  const FileDescriptor directory(::open(data.c_str(), O_RDONLY | O_DIRECTORY));
  return directory.is_open() && ::flock(directory.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

// What would keep a server with these options from starting.
void CheckStart(const ServeOptions& options, Checks& checks) {
  if (!options.hbase && IsLocked(options.data)) {
    checks.push_back({"engine", "a server is using " + Quoted(options.data.native()),
                      "it is still starting, or has another admin address, which its log names"});
    return;
  }
  try {
    LoadSecurity(options);
  } catch (const Error& error) {
    checks.push_back({"security", error.what(), kCorrectIt});
  }
  for (const auto& [name, address] : ListenersOf(options)) checks.push_back(CheckPort(name, address));
  // The server makes what is missing of the path.
  std::filesystem::path existing = std::filesystem::absolute(options.data);
  for (std::error_code failure; !std::filesystem::exists(existing, failure) && !failure;)
    existing = existing.parent_path();
  checks.push_back(monitor::CheckDisk(existing));
  if (options.hbase) checks.push_back(CheckCluster(options));
}

Checks Ask(const Remote& admin, std::string_view target) {
  const net::HttpReply reply = net::Ask(admin.address, admin.credentials, "GET", target, {}, kPatience);
  const std::string said = fmt::format("{} answered with status {}", admin.address.text(), reply.status);
  if (reply.status == 401 || reply.status == 403) {
    return {{"server", said + ": " + reply.body.substr(0, reply.body.find('\n')),
             "log in, with --user or --client-cert, as one who may read metrics"}};
  }
  try {
    return monitor::ChecksIn(reply.body);
  } catch (const std::exception&) {
    return {{"server", said + ", and is not Cellar's admin port", "name that with --admin; the server's log has it"}};
  }
}

// False if the server is down.
bool CheckRunning(const Remote& admin, Checks& checks) {
  try {
    checks = Ask(admin, "/status");
  } catch (const Error& error) {
    const bool down = error.code() == Code::kUnavailable;
    checks = {
        {"server", error.what(),
         down
             ? "start it, or name its admin port with --admin; if it stopped, its log (`journalctl -u cellar`) says why"
             : "see that this is the admin port, and that the server is not stopped or out of connections"}};
    return !down;
  }
  if (checks.empty() || !checks.front().well()) return true;
  try {
    std::ranges::move(Ask(admin, "/status/engine"), std::back_inserter(checks));
  } catch (const Error&) {
    // Only a cluster is waited for.
    checks.push_back(
        monitor::EngineCheck(/*on_hbase=*/true, fmt::format("no answer within {} seconds", kPatience.count())));
  }
  return true;
}

void PrintGrid(const Checks& checks) {
  rows::Grid grid({"CHECK", "STATE", "FOUND"});
  for (const Check& check : checks) {
    grid.Add({rows::Printable(check.name), check.well() ? "ok" : "WRONG", rows::Printable(check.found)});
    if (!check.well()) grid.Add({"", "fix:", rows::Printable(check.fix)});
  }
  grid.Finish();
}

}  // namespace

void PrintStatus(const StatusRequest& request) {
  Checks checks;
  const bool running = CheckRunning(request.admin, checks);
  if (!running && request.serving) CheckStart(*request.serving, checks);
  if (!request.bad_configuration.empty()) {
    checks.push_back({"options", request.bad_configuration, kCorrectIt});
  }
  if (request.json) {
    rows::Print(monitor::JsonOf(checks) + '\n');
  } else {
    PrintGrid(checks);
  }
  if (!running) {
    throw CommandFailure(
        Exit::kUnavailable,
        request.serving || !request.bad_configuration.empty()
            ? "the server is down"
            : "the server is down; with its --config or --data, this also checks what it needs to start");
  }
  if (!std::ranges::all_of(checks, &Check::well)) throw CommandFailure(Exit::kFailed, "something is wrong");
}

}  // namespace cellar
