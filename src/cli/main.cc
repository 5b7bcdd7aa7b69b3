#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "cli/exit.h"
#include "cli/options.h"
#include "cli/serve.h"

// Read by jemalloc. Freed memory goes back to the system within a second, even when the server is idle.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char* const malloc_conf = "background_thread:true,max_background_threads:1,dirty_decay_ms:1000";

namespace cellar {
namespace {

int Main(int argc, char** argv) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("cellar"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %l: %v");
  CLI::App app("A server for rows that many clients change at once", "cellar");
  app.set_version_flag("--version", "cellar " CELLAR_VERSION);
  app.require_subcommand(1);
  AddServeCommand(app, Serve);
  AddStatusCommand(app);
  AddRowCommands(app);
  AddAdminCommands(app);
  AddStoreCommands(app);
  IgnoreVariablesOfOtherCommands(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return 0;
}

}  // namespace
}  // namespace cellar

int main(int argc, char** argv) {
  try {
    return cellar::Main(argc, argv);
  } catch (const std::exception& failure) {
    std::cerr << "cellar: " << failure.what() << '\n';
    const auto* const known = dynamic_cast<const cellar::CommandFailure*>(&failure);
    return static_cast<int>(known ? known->exit : cellar::Exit::kFailed);
  }
}
