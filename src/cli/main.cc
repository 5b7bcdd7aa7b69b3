#include <absl/strings/str_split.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <span>

#include "cli/exit.h"
#include "cli/options.h"
#include "cli/rows/text.h"
#include "cli/serve.h"

// Read by jemalloc. Freed memory goes back to the system within a second, even when the server is idle.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char* const malloc_conf = "background_thread:true,max_background_threads:1,dirty_decay_ms:1000";

namespace cellar {
namespace {

// In the order that CLI11 wants. It would give `--prefix=` the next word for its value, and drop `++` unseen.
std::vector<std::string> WordsOf(std::span<char*> given) {
  std::vector<std::string> words;
  bool takes_options = true;
  for (const std::string_view word : given) {
    takes_options = takes_options && word != "--";
    if (takes_options && word == "++") throw CommandFailure(Exit::kUsage, "write ++ after --, or as --OPTION=++");
    if (takes_options && word.starts_with("--") && word.find('=') == word.size() - 1) {
      words.emplace_back(word.substr(0, word.size() - 1));
      words.emplace_back();
    } else {
      words.emplace_back(word);
    }
  }
  return {words.rbegin(), words.rend()};
}

int Main(int argc, char** argv) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("cellar"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %l: %v");
  CLI::App app("A server for rows that many clients change at once", "cellar");
  app.set_version_flag("--version", "cellar " CELLAR_VERSION);
  // If one were required, a mistyped one would be reported as missing.
  app.require_subcommand(0, 1);
  AddServeCommand(app, Serve);
  AddStatusCommand(app);
  AddRowCommands(app);
  AddAdminCommands(app);
  AddStoreCommands(app);
  IgnoreVariablesOfOtherCommands(app);
  try {
    app.parse(WordsOf(std::span(argv, argc).subspan(1)));
    if (app.get_subcommands().empty()) throw CLI::RequiredError::Subcommand(1);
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
    // It may quote what another server said.
    std::cerr << "cellar: ";
    for (const std::string& line : std::vector<std::string>(absl::StrSplit(failure.what(), '\n'))) {
      std::cerr << cellar::rows::Printable(line) << '\n';
    }
    const auto* const known = dynamic_cast<const cellar::CommandFailure*>(&failure);
    return static_cast<int>(known ? known->exit : cellar::Exit::kFailed);
  }
}
