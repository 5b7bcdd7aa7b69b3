#include <limits>
#include <map>

#include "base/error.h"
#include "base/scalars.h"
#include "cli/exit.h"
#include "cli/options.h"
#include "cli/rows/commands.h"

namespace cellar {
namespace {

using rows::Arguments;

constexpr const char* kFooter =
    R"(In keys, columns and values, \xNN is any byte and \\ is a backslash.
Exits with 0 if done, 1 if refused, 2 for a wrong use, 3 if `get` finds nothing, 4 if the server
is unavailable, and 5 if a write may or may not have been applied.)";

template <typename Integer, typename Target>
CLI::Option* AddNumber(CLI::App& command, const std::string& name, const std::string& about, Target& target,
                       Integer least) {
  const auto set = [&target](const std::string& text) { target = static_cast<Integer>(ParseNumber("it", text)); };
  return AddParsed(command, name, about, set)
      ->transform(Between(least, std::numeric_limits<Integer>::max()))
      ->type_name("N");
}

// CLI11 takes a word in brackets for a list of words. `delete TABLE ROW []` would name no column, and so the whole row.
CLI::Option* AddColumns(CLI::App& command, const std::string& name, const std::string& about, Arguments& arguments) {
  const auto refuse_list = [](const std::string& word) {
    if (word.starts_with('[') && word.ends_with(']')) {
      throw CommandFailure(Exit::kUsage,
                           Quoted(word) + R"( is in brackets; if they are meant, write the first as \x5b)");
    }
    return std::string();
  };
  return command.validate_positionals()->add_option(name, arguments.columns, about)->check(refuse_list);
}

CLI::Option* AddText(CLI::App& command, const std::string& name, const std::string& about,
                     std::optional<std::string>& target) {
  return AddParsed(command, name, about, [&target](const std::string& text) { target = text; });
}

template <typename Value, typename Target>
void AddChoice(CLI::App& command, const std::string& name, const std::string& about, Target& target,
               const std::string& spelled, const std::map<std::string, Value>& choices) {
  const auto set = [&target, spelled, choices](const std::string& text) {
    if (!choices.contains(text)) throw Error(Code::kInvalidArgument, "{} is not one of {}", Quoted(text), spelled);
    target = choices.at(text);
  };
  AddParsed(command, name, about, set)->type_name(spelled);
}

void AddJson(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Print JSON Lines");
}

void AddView(CLI::App& command, Arguments& arguments, const std::string& about) {
  using enum rows::View;
  AddChoice<rows::View>(command, "--as", about, arguments.view, "text|hex|int64",
                        {{"text", kText}, {"hex", kHex}, {"int64", kInt64}});
}

void AddRow(CLI::App& command, Arguments& arguments) {
  command.add_option("row", arguments.row, "Its key")->required();
}

void AddCellChoice(CLI::App& command, Arguments& arguments) {
  AddText(command, "--filter", "In HBase's filter language, such as \"ValueFilter(=, 'substring:oslo')\"",
          arguments.filter);
  AddNumber(command, "--since", "Only cells with this timestamp or a later one", arguments.since, int64_t{0})
      ->type_name("MS");
  AddNumber(command, "--before", "Only cells with an earlier timestamp", arguments.before, int64_t{0})->type_name("MS");
}

void AddRowChoice(CLI::App& command, Arguments& arguments) {
  command.add_option("--prefix", arguments.prefix, "Only rows whose keys start with this")->type_name("KEY");
  command.add_option("--start", arguments.start, "From this row")->type_name("KEY");
  command.add_option("--stop", arguments.stop, "Up to this row, without it")->type_name("KEY");
  AddNumber(command, "--limit", "At most this many rows", arguments.limit, int64_t{0});
  command.add_option("--column", arguments.columns, "Only this family or column; may be repeated")
      ->type_name("FAMILY[:QUALIFIER]")
      ->allow_extra_args(false);
  AddCellChoice(command, arguments);
}

void AddShowing(CLI::App& command, Arguments& arguments) {
  AddNumber(command, "--versions", "Up to this many versions of each column, not only the newest", arguments.versions,
            1);
  AddView(command, arguments, "How to show values");
  AddJson(command, arguments);
}

void AddFormat(CLI::App& command, Arguments& arguments) {
  using enum rows::Format;
  AddChoice<rows::Format>(command, "--format", "By default as the file's name ends, or else jsonl", arguments.format,
                          "jsonl|csv|tsv", {{"jsonl", kJsonLines}, {"csv", kCsv}, {"tsv", kTsv}});
}

void DeclareCreate(CLI::App& command, Arguments& arguments) {
  AddColumns(command, "family", "The names of its families", arguments)->required();
  AddNumber(command, "--versions", "How many versions each column keeps, if not 1", arguments.versions, 1);
  AddNumber(command, "--ttl", "Cells expire after this long", arguments.ttl_seconds, 1)->type_name("SECONDS");
  command.add_option("--set", arguments.settings, "Another setting of the families, such as MIN_VERSIONS=1")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

void DeclareDrop(CLI::App& command, Arguments& arguments) {
  AddText(command, "--confirm", "Its name again; otherwise it is asked for at the terminal", arguments.confirmation)
      ->type_name("TABLE");
}

void DeclareGet(CLI::App& command, Arguments& arguments) {
  AddRow(command, arguments);
  AddColumns(command, "column", "Only these", arguments)->type_name("FAMILY[:QUALIFIER]");
  AddCellChoice(command, arguments);
  AddShowing(command, arguments);
}

void DeclarePut(CLI::App& command, Arguments& arguments) {
  AddRow(command, arguments);
  AddColumns(command, "cell", "Written together", arguments)->type_name("FAMILY:QUALIFIER=VALUE")->required();
  AddView(command, arguments, "How the values are given");
  AddNumber(command, "--timestamp", "Instead of the server's clock", arguments.timestamp, int64_t{0})->type_name("MS");
  AddNumber(command, "--ttl", "The cells expire after this long", arguments.ttl_seconds, 1)->type_name("SECONDS");
}

void DeclareDelete(CLI::App& command, Arguments& arguments) {
  AddRow(command, arguments);
  AddColumns(command, "column", "Only these, and not the whole row", arguments)->type_name("FAMILY[:QUALIFIER]");
  AddNumber(command, "--timestamp", "Only the columns' version with this timestamp", arguments.timestamp, int64_t{0})
      ->type_name("MS");
}

void DeclareIncrement(CLI::App& command, Arguments& arguments) {
  AddRow(command, arguments);
  command.add_option("column", arguments.column, "The counter")->type_name("FAMILY:QUALIFIER")->required();
  AddNumber(command, "amount", "1 unless given; may be negative", arguments.amount, INT64_MIN);
  AddNumber(command, "--min", "Refuse if the result would be less", arguments.min, INT64_MIN);
  AddNumber(command, "--max", "Refuse if the result would be more", arguments.max, INT64_MIN);
  AddJson(command, arguments);
}

void DeclareScan(CLI::App& command, Arguments& arguments) {
  AddRowChoice(command, arguments);
  command.add_flag("--reverse", arguments.reversed, "From the last row to the first");
  AddShowing(command, arguments);
}

void DeclareCount(CLI::App& command, Arguments& arguments) {
  AddRowChoice(command, arguments);
  AddJson(command, arguments);
}

void DeclareExport(CLI::App& command, Arguments& arguments) {
  command.add_option("file", arguments.file, "Otherwise standard output");
  AddFormat(command, arguments);
  command.add_flag("--overwrite", arguments.overwrite, "Replace the file if it exists");
  AddRowChoice(command, arguments);
  AddNumber(command, "--versions", "Up to this many versions of each column, not all", arguments.versions, 1);
}

void DeclareImport(CLI::App& command, Arguments& arguments) {
  command.add_option("file", arguments.file, "Or - for standard input")->required();
  AddFormat(command, arguments);
  AddText(command, "--encoding", "If not UTF-8, such as windows-1252 or utf-16", arguments.encoding)->type_name("NAME");
  command.add_flag("--check", arguments.check_only, "Name every bad line, and write nothing");
  command.add_flag("--keep-going", arguments.keep_going, "Name each bad line and go on, instead of stopping there");
  command.add_flag("--new-timestamps", arguments.new_timestamps,
                   "Write each column's newest value as a change made now");
  const auto set_delimiter = [&arguments](const std::string& text) {
    if (text != "tab" && (text.size() != 1 || text.find_first_of("\"\r\n") == 0)) {
      throw Error(Code::kInvalidArgument, "give one character, such as ';', or the word tab");
    }
    arguments.delimiter = text == "tab" ? '\t' : text.front();
  };
  for (CLI::Option* option : {
           AddText(command, "--key", "The heading of the row keys, if they are not the first column",
                   arguments.key_heading)
               ->type_name("HEADING"),
           AddText(command, "--family", "Put every column in this family, and take the headings as qualifiers",
                   arguments.family)
               ->type_name("FAMILY"),
           AddParsed(command, "--delimiter", "If the header does not show a comma, semicolon or tab", set_delimiter)
               ->type_name("CHARACTER"),
           AddNumber(command, "--skip-lines", "Pass over this many lines above the header", arguments.skipped_lines,
                     uint32_t{0}),
       }) {
    option->group("CSV and TSV");
  }
}

struct Declaration {
  const char* name;
  const char* about;
  void (*declare)(CLI::App&, Arguments&);
  rows::Command run;
};

constexpr auto kCommands = std::to_array<Declaration>({
    {"tables", "List the tables", AddJson, rows::ListTables},
    {"create", "Create a table, and its namespace if need be", DeclareCreate, rows::Create},
    {"describe", "Show a table's families and their settings", AddJson, rows::Describe},
    {"drop", "Delete a table with all its rows", DeclareDrop, rows::Drop},
    {"get", "Show a row", DeclareGet, rows::GetRow},
    {"put", "Write cells of a row", DeclarePut, rows::PutRow},
    {"delete", "Delete a row, or families, columns or versions of it", DeclareDelete, rows::DeleteRow},
    {"incr", "Add to an 8-byte counter, and print its new value", DeclareIncrement, rows::IncrementCell},
    {"scan", "Show rows in the order of their keys", DeclareScan, rows::ScanRows},
    {"count", "Count rows", DeclareCount, rows::CountRows},
    {"export", "Write a table as JSON Lines, CSV or TSV", DeclareExport, rows::Export},
    {"import", "Read JSON Lines, CSV or TSV into a table", DeclareImport, rows::Import},
});

}  // namespace

void AddRowCommands(CLI::App& app) {
  for (const Declaration& declaration : kCommands) {
    const auto arguments = std::make_shared<Arguments>();
    CLI::App& command = *app.add_subcommand(declaration.name, declaration.about)->group("Tables of a running server");
    if (declaration.run != rows::ListTables)
      command.add_option("table", arguments->table, "TABLE or NAMESPACE:TABLE")->required();
    declaration.declare(command, *arguments);
    AddRemote(command, Port::kThrift, arguments->server);
    command.footer(kFooter);
    command.callback([arguments, run = declaration.run] { rows::Run(run, *arguments); });
  }
}

}  // namespace cellar
