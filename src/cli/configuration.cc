// Options from the environment and from a file.

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <map>
#include <optional>

#include "base/error.h"
#include "cli/config_file.h"
#include "cli/options.h"

namespace cellar {
namespace {

bool IsList(const CLI::Option& option) { return option.get_items_expected_max() > 1; }

std::optional<Setting> FromEnvironment(const CLI::Option& option) {
  if (!option.get_configurable() || option.get_lnames().empty()) return std::nullopt;
  const std::string& name = option.get_lnames().front();
  const std::string variable = VariableOf(name);
  const char* const text = std::getenv(variable.c_str());
  // Such a file may be a protection, which a slip in a script must not turn off.
  if (text == nullptr || (*text == '\0' && !option.get_type_name().starts_with("FILE"))) return std::nullopt;
  Setting setting{name, {text}, variable};
  if (IsList(option)) setting.values = absl::StrSplit(text, ',', absl::SkipEmpty());
  return setting;
}

std::map<const CLI::Option*, Setting> FromFile(const CLI::App& command, const std::filesystem::path& path) {
  std::map<const CLI::Option*, Setting> settings;
  for (Setting& setting : ReadConfigFile(path)) {
    const CLI::Option* const option = command.get_option_no_throw("--" + setting.key);
    if (option == nullptr || !option->get_configurable()) {
      throw CLI::ValidationError(setting.origin,
                                 "unknown key " + Quoted(setting.key) +
                                     "; the keys are the options of `cellar serve` without their two dashes");
    }
    // The file means the same wherever the server is started.
    if (const std::string type = option->get_type_name(); type.starts_with("DIR") || type.starts_with("FILE")) {
      for (std::string& value : setting.values) value = value.empty() ? "" : path.parent_path() / value;
    }
    settings[option] = std::move(setting);
  }
  return settings;
}

void Apply(const Setting& setting, CLI::Option& option) {
  if (setting.values.empty()) return;
  if (setting.values.size() > 1 && !IsList(option)) {
    throw CLI::ValidationError(setting.origin, Quoted(setting.key) + " takes one value");
  }
  try {
    option.add_result(setting.values)->run_callback();
  } catch (const CLI::ParseError& error) {
    throw CLI::ValidationError(setting.origin, error.what());
  }
}

// The callbacks run in the order of their options, wherever the values come from, as some rely on that.
void Configure(CLI::App& command, const std::string& path) {
  std::map<const CLI::Option*, Setting> in_file;
  if (!path.empty()) in_file = FromFile(command, path);
  for (CLI::Option* option : command.get_options()) {
    if (!option->empty()) {
      if (!option->get_callback_run()) option->run_callback();
    } else if (const std::optional<Setting> variable = FromEnvironment(*option)) {
      Apply(*variable, *option);
    } else if (in_file.contains(option)) {
      Apply(in_file.at(option), *option);
    }
  }
}

}  // namespace

std::string VariableOf(const std::string& option_name) {
  return "CELLAR_" + absl::AsciiStrToUpper(absl::StrReplaceAll(option_name, {{"-", "_"}}));
}

void AddConfiguration(CLI::App& command) {
  const auto fill = [&command](const std::string& path) {
    if (command.parsed() && command.get_help_ptr()->empty()) Configure(command, path);
  };
  AddParsed(command, "--config", "Take the options that no flag or variable gives from this TOML file", fill)
      ->type_name("FILE")
      ->envname(VariableOf("config"))
      ->configurable(false)
      ->force_callback();
  command.footer("Each option is also a variable and a key in the file: --riak-http, CELLAR_RIAK_HTTP, riak-http.");
}

void IgnoreVariablesOfOtherCommands(CLI::App& app) {
  for (CLI::App* command : app.get_subcommands({})) {
    std::vector<std::pair<CLI::Option*, std::string>> variables;
    for (CLI::Option* option : command->get_options()) {
      variables.emplace_back(option, option->get_envname());
      option->envname("");
    }
    command->preparse_callback([variables](size_t /*arguments_left*/) {
      for (const auto& [option, variable] : variables) option->envname(variable);
    });
    IgnoreVariablesOfOtherCommands(*command);
  }
}

}  // namespace cellar
