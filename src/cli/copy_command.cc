#include "cli/copy_command.h"

#include <csignal>

#include "base/error.h"
#include "cli/exit.h"
#include "cli/progress.h"
#include "engine/embedded/embedded_engine.h"
#include "engine/embedded/maintenance.h"
#include "engine/hbase/hbase_engine.h"
#include "service/copy/copy.h"

namespace cellar {
namespace {

constexpr size_t kPoolThreads = 4;

// A copy resumes, so trying again is safe even after a write whose outcome is unknown.
auto NotingOutage(const auto& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.code() != Code::kUnavailable && error.code() != Code::kOutcomeUnknown) throw;
    throw CommandFailure(Exit::kUnavailable, error.what());
  }
}

std::unique_ptr<Engine> Open(const StoreName& name, const CopyOptions& options, ThreadPool& pool) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  if (const auto* url = std::get_if<hbase::ClusterUrl>(&name)) {
    constexpr size_t kHeldBytes = 64 * kMiB;
    return NotingOutage([&] {
      return hbase::Connect({*url, options.hbase_timeout, kDefaultTokenWindow, kHeldBytes, kHeldBytes}, pool);
    });
  }
  const embedded::Options store = embedded::MaintenanceOptions(std::get<std::filesystem::path>(name));
  return std::make_unique<embedded::EmbeddedEngine>(store, pool);
}

// A mistyped path would otherwise be taken for an empty store.
std::unique_ptr<Engine> OpenExisting(const StoreName& name, const CopyOptions& options, ThreadPool& pool) {
  if (const auto* path = std::get_if<std::filesystem::path>(&name)) embedded::DataDirectory::RequireExisting(*path);
  return Open(name, options, pool);
}

}  // namespace

StoreName ParseStoreName(std::string_view text) {
  if (text.find("://") != std::string_view::npos) return hbase::ParseClusterUrl(text);
  if (text.empty()) throw Error(Code::kInvalidArgument, "name a data directory or a cluster");
  // Otherwise a mistyped cluster would become a new directory, and the copy a success.
  if (text.substr(0, text.find('/')).find(':') != std::string_view::npos) {
    throw Error(Code::kInvalidArgument, "{} needs zk:// or rpc:// in front if it is a cluster, or ./ if a directory",
                Quoted(text));
  }
  return std::filesystem::path(text);
}

void RunCopy(const CopyOptions& options) {
  copy::Choice choice{{}, options.data_types};
  for (const std::string& name : options.tables) choice.tables.push_back(TableName::Parse(name));
  ThreadPool pool(kPoolThreads, "cellar-pool");
  const std::unique_ptr<Engine> source = OpenExisting(options.from, options, pool);
  const copy::Plan plan = RunBlocking(copy::Plan::Of(*source, choice));
  const std::unique_ptr<Engine> destination = Open(options.to, options, pool);

  std::optional<Progress> progress(std::in_place);
  const copy::Watcher watcher = [&progress](std::string_view doing, const TableName& table, const copy::Tally& so_far) {
    progress->Show(fmt::format("{} {}: {} rows, {} MiB", doing, table.text(), so_far.rows, so_far.bytes / kMiB));
  };
  const copy::Outcome outcome =
      NotingOutage([&] { return RunBlocking(copy::Copy(*source, *destination, plan, watcher)); });
  progress.reset();
  fmt::print("copied and verified {} tables: {} rows, {} cells, {} bytes\n", plan.tables.size(), outcome.verified.rows,
             outcome.verified.cells, outcome.verified.bytes);
  if (outcome.was_resumed)
    fmt::print("resumed an interrupted copy, with {} rows left to write\n", outcome.written.rows);
}

void RunAbandonCopy(const CopyOptions& options) {
  ThreadPool pool(kPoolThreads, "cellar-pool");
  const std::unique_ptr<Engine> destination = OpenExisting(options.to, options, pool);
  const size_t emptied = RunBlocking(copy::Abandon(*destination));
  fmt::print("abandoned the copy, and emptied {} tables\n", emptied);
}

}  // namespace cellar
