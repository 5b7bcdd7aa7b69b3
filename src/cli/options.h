#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

#include "cli/remote.h"

// The declarations of the commands and their options. CLI11 is slow to compile, so the work is done in other files.
namespace cellar {

using OptionParser = std::function<void(const std::string&)>;

// An Error that `parse` throws is reported as a wrong use of the option.
CLI::Option* AddParsed(CLI::App& command, const std::string& name, const std::string& about, OptionParser parse);
// The same for one that may be given many times.
CLI::Option* AddRepeated(CLI::App& command, const std::string& name, const std::string& about,
                         const OptionParser& parse);
// For transform(). In decimal only: CLI11 would read 010 as eight, take nothing for zero, and cut a number that is too
// large down to size.
CLI::Validator Between(int64_t least, int64_t most);

// CELLAR_RIAK_HTTP for riak-http.
std::string VariableOf(const std::string& option_name);
// Lets every option of the command come from its variable, or else from the file that --config names. It must be the
// command's first option, as the others' callbacks run after its own.
void AddConfiguration(CLI::App& command);
// CLI11 reads the variables, and runs the callbacks, of commands that were not chosen too. Call it last.
void IgnoreVariablesOfOtherCommands(CLI::App& app);

enum class Port : uint8_t { kAdmin, kThrift };

// The options that say who the caller is and whom it trusts. Their names begin with `prefix`, such as "peer-".
void AddCredentials(CLI::App& command, const std::string& prefix, net::Credentials& credentials);
// The options that say how to reach a running server.
void AddRemote(CLI::App& command, Port port, Remote& remote);

struct ServeOptions;
void AddServeCommand(CLI::App& app, std::function<void(const ServeOptions&)> serve);
void AddStatusCommand(CLI::App& app);
void AddRowCommands(CLI::App& app);
void AddAdminCommands(CLI::App& app);
void AddStoreCommands(CLI::App& app);

}  // namespace cellar
