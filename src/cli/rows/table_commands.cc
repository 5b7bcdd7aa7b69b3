#include <fmt/format.h>

#include <iostream>

#include "cli/rows/grid.h"
#include "cli/rows/json_writer.h"
#include "cli/rows/requests.h"
#include "cli/rows/text.h"

namespace cellar::rows {
namespace {

// Asks at the terminal, unless --confirm has answered.
void RequireConfirmation(const Arguments& arguments) {
  std::string answer = arguments.confirmation.value_or("");
  if (!arguments.confirmation && ::isatty(STDIN_FILENO) == 1) {
    fmt::print(stderr, "This deletes {} and all its rows at {}, for good. Type the table's name to go on: ",
               Cited(arguments.table), arguments.server.address.text());
    std::getline(std::cin, answer);
  }
  if (answer != arguments.table) {
    throw CommandFailure(Exit::kUsage,
                         "nothing was dropped; type the table's name when asked, or repeat it after --confirm");
  }
}

}  // namespace

void ListTables(const Arguments& arguments) {
  std::string out;
  for (const std::string& table : Connect(arguments).ListTables()) {
    if (arguments.json) {
      out += R"({"table":)";
      AppendJsonBytes(out, table);
      out += "}\n";
    } else {
      out += Escaped(table) + '\n';
    }
  }
  Print(std::move(out));
}

void Create(const Arguments& arguments) {
  Family shared{.name = "", .max_versions = arguments.versions};
  if (arguments.ttl_seconds) shared.ttl.emplace(*arguments.ttl_seconds);
  for (const std::string& setting : arguments.settings) {
    const size_t equals = setting.find('=');
    if (equals == std::string::npos) throw std::invalid_argument(Cited(setting) + " is not NAME=VALUE");
    shared.settings[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  std::vector<Family> families;
  for (const std::string& name : arguments.columns) families.emplace_back(shared).name = Unescaped(name);
  CreateTable(Connect(arguments), arguments.table, families);
  Print(fmt::format("created table {}\n", Escaped(arguments.table)));
}

void Describe(const Arguments& arguments) {
  const TableDescription table = Connect(arguments).DescribeTable(arguments.table);
  if (arguments.json) {
    std::string out;
    AppendJsonTable(out, arguments.table, table);
    Print(std::move(out));
    return;
  }
  Print(fmt::format("table {} is {}\n", Escaped(arguments.table), table.enabled ? "enabled" : "disabled"));
  Grid grid({"FAMILY", "VERSIONS", "TTL", "SETTINGS"});
  for (const Family& family : table.families) {
    std::vector<std::string> settings;
    settings.reserve(family.settings.size());
    for (const auto& [name, value] : family.settings) settings.push_back(Escaped(name) + '=' + Escaped(value));
    grid.Add({Escaped(family.name), std::to_string(family.max_versions.value_or(1)),
              family.ttl ? fmt::format("{} s", family.ttl->count()) : "forever",
              fmt::format("{}", fmt::join(settings, " "))});
  }
  grid.Finish();
}

void Drop(const Arguments& arguments) {
  const Client client = Connect(arguments);
  const bool enabled = client.DescribeTable(arguments.table).enabled;
  RequireConfirmation(arguments);
  if (enabled) client.DisableTable(arguments.table);
  client.DeleteTable(arguments.table);
  Print(fmt::format("dropped table {}\n", Escaped(arguments.table)));
}

}  // namespace cellar::rows
