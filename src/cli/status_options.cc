#include "cli/options.h"
#include "cli/status.h"
#include "net/registration.h"

namespace cellar {
namespace {

// Reads them as `serve` itself would, with its variables.
void LearnServing(const CLI::App& command, StatusRequest& request) {
  std::vector<std::string> words = {"serve"};
  for (const char* name : {"--config", "--data"}) {
    if (command.count(name) > 0) words.insert(words.end(), {name, command[name]->as<std::string>()});
  }
  if (words.size() == 1) return;
  if (command.count("--admin") > 0) words.insert(words.end(), {"--admin", request.admin.address.text()});
  CLI::App app;
  AddServeCommand(app, [&request](const ServeOptions& options) { request.serving = options; });
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    request.bad_configuration = error.what();
    return;
  }
  if (!request.serving->admin) throw CLI::ValidationError("the admin port is off, so the server cannot be asked");
  request.admin.address = *request.serving->admin;
  if (net::IsWildcard(request.admin.address.host)) request.admin.address.host = "localhost";
}

}  // namespace

void AddStatusCommand(CLI::App& app) {
  const auto request = std::make_shared<StatusRequest>();
  CLI::App& command = *app.add_subcommand("status", "Say what is wrong with a server, and how to fix it");
  command.add_option("--config", "The server's file: gives its address and, if it is down, what it needs to start")
      ->type_name("FILE")
      ->envname(VariableOf("config"));
  command.add_option("--data", "Its data directory, for a server without a file")
      ->type_name("DIR")
      ->envname(VariableOf("data"));
  command.add_flag("--json", request->json, "Print JSON");
  AddRemote(command, Port::kAdmin, request->admin);
  command.footer("Exits with 0 if all is well, 1 if something is wrong, and 4 if the server is down.");
  command.callback([request, &command] {
    LearnServing(command, *request);
    PrintStatus(*request);
  });
}

}  // namespace cellar
