#include "cli/rows/requests.h"

#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include "cli/rows/text.h"

namespace cellar::rows {
namespace {

bool Names(const client::Error& error, std::string_view exception) {
  return std::string_view(error.what()).substr(0, std::string_view(error.what()).find(':')).ends_with(exception);
}

}  // namespace

Client Connect(const Arguments& arguments) {
  const net::Credentials& login = arguments.server.credentials;
  ClientOptions options{.servers = {arguments.server.address.text()},
                        .user = login.user,
                        .password = login.user.empty() ? "" : login.password,
                        .tls = {login.tls, login.files.ca, login.files.certificate, login.files.key},
                        .send_clear_password = login.allows_clear_password};
  // Longer than a gateway waits for its cluster.
  options.call_timeout = std::chrono::minutes(2);
  // A server that is down is reported at once. One that restarts during the job is waited for.
  ClientOptions impatient = options;
  impatient.max_retries = 0;
  try {
    std::ignore = Client(impatient).Info();
  } catch (const Unavailable& error) {
    throw Unavailable(std::string(error.what()) +
                      "; is that Cellar's Thrift port? --thrift names another, and `cellar status` tells more");
  }
  return Client(options);
}

void CreateTable(const Client& client, const std::string& table, const std::vector<Family>& families) {
  try {
    client.CreateTable(table, families);
  } catch (const Refused& error) {
    if (!Names(error, "NamespaceNotFoundException")) throw;
    client.CreateNamespace(table.substr(0, table.find(':')));
    client.CreateTable(table, families);
  }
}

Column ColumnOf(std::string_view name) {
  const size_t colon = name.find(':');
  if (colon == std::string_view::npos) throw std::invalid_argument(Cited(name) + " is not FAMILY:QUALIFIER");
  return {std::string(name.substr(0, colon)), std::string(name.substr(colon + 1))};
}

std::string NameOf(const Column& column) { return column.family + ':' + column.qualifier; }

ScanOptions ScanOf(const Arguments& arguments) {
  ScanOptions scan{.start_row = Unescaped(arguments.start),
                   .stop_row = Unescaped(arguments.stop),
                   .prefix = Unescaped(arguments.prefix),
                   .reversed = arguments.reversed,
                   .limit = arguments.limit,
                   .max_versions = arguments.versions,
                   .filter = arguments.filter,
                   .batch_rows = 10'000};
  for (const std::string& given : arguments.columns) {
    const std::string name = Unescaped(given);
    if (name.find(':') == std::string::npos) {
      scan.families.push_back(name);
    } else {
      scan.columns.push_back(ColumnOf(name));
    }
  }
  if (arguments.since || arguments.before)
    scan.time_range = {arguments.since.value_or(0), arguments.before.value_or(INT64_MAX)};
  return scan;
}

ScanOptions Filtered(ScanOptions scan, const std::string& filter) {
  scan.filter = scan.filter ? "(" + *scan.filter + ") AND " + filter : filter;
  return scan;
}

Format FormatOf(const Arguments& arguments) {
  if (arguments.format) return *arguments.format;
  if (absl::EndsWithIgnoreCase(arguments.file, ".csv")) return Format::kCsv;
  return absl::EndsWithIgnoreCase(arguments.file, ".tsv") ? Format::kTsv : Format::kJsonLines;
}

Exit ExitOf(const client::Error& error) {
  if (dynamic_cast<const OutcomeUnknown*>(&error) != nullptr) return Exit::kOutcomeUnknown;
  return dynamic_cast<const Unavailable*>(&error) != nullptr ? Exit::kUnavailable : Exit::kFailed;
}

void Run(Command command, const Arguments& arguments) {
  try {
    command(arguments);
  } catch (const client::Error& error) {
    // That advice is for programs.
    const std::string reason(absl::StripSuffix(error.what(), "; the scanner has failed, so open a new one"));
    throw CommandFailure(ExitOf(error), Printable(reason));
  } catch (const std::invalid_argument& error) {
    throw CommandFailure(Exit::kUsage, error.what());
  }
}

}  // namespace cellar::rows
