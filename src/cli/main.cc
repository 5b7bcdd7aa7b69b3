#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "cli/admin_commands.h"
#include "cli/serve.h"
#include "model/token.h"
#include "net/registration.h"

// Read by jemalloc. Freed memory goes back to the system within a second, even when the server is idle.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char* const malloc_conf = "background_thread:true,max_background_threads:1,dirty_decay_ms:1000";

namespace cellar {
namespace {

void AddListener(CLI::App& command, const std::string& name, const std::string& about, const std::string& initial,
                 std::optional<net::Address>& address) {
  const auto set = [name, &address](const std::string& text) {
    try {
      address = text == "off" ? std::nullopt : std::optional(net::Address::Parse(text));
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  set(initial);
  command.add_option_function<std::string>(name, set, about)->type_name("HOST:PORT|off")->default_str(initial);
}

void AddAnnouncing(CLI::App& command, ServeOptions& options) {
  const auto set_url = [&options](const std::string& text) {
    try {
      options.announce = net::ZooKeeperUrl::Parse(text);
    } catch (const Error& error) {
      throw CLI::ValidationError("--announce", error.what());
    }
  };
  CLI::Option* const announce =
      command
          .add_option_function<std::string>("--announce", set_url, "Register in this ZooKeeper, for clients to find")
          ->type_name("zk://HOST:PORT[,...][/ROOT]");
  const auto set_host = [&options](const std::string& text) {
    // Only an IPv6 address has colons, and it has at least two.
    if (text.empty() || net::IsWildcard(text) || std::ranges::count(text, ':') == 1 || text.starts_with('[')) {
      throw CLI::ValidationError("--announce-host",
                                 Quoted(text) + " is not a host that clients can reach; give no port or brackets");
    }
    options.announce_host = text;
  };
  command
      .add_option_function<std::string>("--announce-host", set_host, "The name or address by which clients reach it")
      ->type_name("HOST")
      ->needs(announce);
}

void AddHBase(CLI::App& command, ServeOptions& options) {
  const auto set_url = [&options](const std::string& text) {
    try {
      options.hbase = hbase::ParseClusterUrl(text);
    } catch (const Error& error) {
      throw CLI::ValidationError("--hbase", error.what());
    }
  };
  CLI::Option* const cluster =
      command
          .add_option_function<std::string>("--hbase", set_url, "Be a gateway to this HBase cluster, and store nothing")
          ->type_name("zk://HOST:PORT[,...][/ROOT]|rpc://HOST:PORT[,...]");
  command.add_option("--hbase-timeout", options.hbase_timeout, "Seconds for which a call waits for the cluster")
      ->check(CLI::Range(1, 3600).description(""))
      ->type_name("SECONDS")
      ->default_val(30)
      ->needs(cluster);
}

void AddServeCommand(CLI::App& app) {
  const auto options = std::make_shared<ServeOptions>();
  CLI::App& command = *app.add_subcommand("serve", "Run the server until SIGTERM");
  const CLI::Option* const data =
      command.add_option("--data", options->data, "Data directory, created if missing; with --hbase, for spools only")
          ->type_name("DIR")
          ->default_val("data");
  AddHBase(command, *options);
  AddListener(command, "--thrift", "HBase's Thrift 1 and Thrift 2", "127.0.0.1:9090", options->thrift);
  AddListener(command, "--rest", "HBase's REST API", "127.0.0.1:8080", options->rest);
  AddListener(command, "--riak-http", "Riak's HTTP API", "127.0.0.1:8098", options->riak_http);
  AddListener(command, "--riak-pb", "Riak's protobuf API", "127.0.0.1:8087", options->riak_pb);
  AddListener(command, "--admin", "Health checks and administration", "127.0.0.1:9095", options->admin);
  command.add_option("--memory", options->memory_bytes, "Memory budget, at least 128MiB")
      ->transform(CLI::AsSizeValue(true).description(""))
      ->type_name("SIZE")
      ->default_val("1GiB");
  command.add_option("--scanner-timeout", options->scanner_timeout, "Seconds after which an idle scanner expires")
      ->check(CLI::Range(1, 86400).description(""))
      ->type_name("SECONDS")
      ->default_val(300);
  command.add_option("--token-window", options->token_window, "Seconds for which a retry token is remembered")
      ->check(CLI::Range(1, 7 * 86400).description(""))
      ->type_name("SECONDS")
      ->default_val(kDefaultTokenWindow.count());
  AddAnnouncing(command, *options);
  command.callback([options, data] {
    if (options->hbase && data->empty()) options->data = std::filesystem::temp_directory_path();
    if (options->memory_bytes < kMemoryBytesMin) {
      throw CLI::ValidationError("--memory",
                                 fmt::format("{} bytes is too little; give at least 128MiB", options->memory_bytes));
    }
    Serve(*options);
  });
}

void AddAdminAddress(CLI::App& command, std::optional<net::Address>& address) {
  AddListener(command, "--admin", "The server's admin port", "127.0.0.1:9095", address);
  command.get_option("--admin")->type_name("HOST:PORT")->check(!CLI::IsMember({"off"}).description(""));
}

void AddTokenCommands(CLI::App& app) {
  struct Options {
    std::optional<net::Address> admin;
    std::string table;
  };
  const auto options = std::make_shared<Options>();
  CLI::App& group = *app.add_subcommand("tokens", "Manage retry tokens on a running server");
  group.require_subcommand(1);
  CLI::App& enable = *group.add_subcommand("enable", "Make a table on HBase take tokens, by adding a hidden family");
  enable.add_option("table", options->table, "Its name")->required();
  AddAdminAddress(enable, options->admin);
  enable.callback([options] { EnableTokens(*options->admin, options->table); });
}

void AddBucketTypeCommands(CLI::App& app) {
  struct Options {
    std::optional<net::Address> admin;
    std::string name;
    std::string props = R"({"props":{}})";
  };
  const auto options = std::make_shared<Options>();
  CLI::App& group = *app.add_subcommand("bucket-type", "Manage the bucket types of a running server");
  group.require_subcommand(1);
  CLI::App& create = *group.add_subcommand("create", "Create a bucket type, which can be used at once");
  create.add_option("name", options->name, "Its name")->required();
  create.add_option("json", options->props, R"(Its properties, such as '{"props":{"datatype":"hll"}}')");
  CLI::App& list = *group.add_subcommand("list", "List the bucket types, and what each holds");
  for (CLI::App* command : {&create, &list}) AddAdminAddress(*command, options->admin);
  create.callback([options] { CreateBucketType(*options->admin, options->name, options->props); });
  list.callback([options] { ListBucketTypes(*options->admin); });
}

int Main(int argc, char** argv) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("cellar"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %l: %v");
  CLI::App app("A server for rows that many clients change at once", "cellar");
  app.set_version_flag("--version", "cellar " CELLAR_VERSION);
  app.require_subcommand(1);
  AddServeCommand(app);
  AddBucketTypeCommands(app);
  AddTokenCommands(app);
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
    return 1;
  }
}
