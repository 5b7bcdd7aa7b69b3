#include "base/error.h"
#include "base/scheduling.h"
#include "cli/options.h"
#include "cli/serve.h"
#include "model/token.h"
#include "net/registration.h"
#include "service/sites/status.h"

namespace cellar {
namespace {

void AddListener(CLI::App& command, const std::string& name, const std::string& about, const std::string& initial,
                 std::optional<net::Address>& address) {
  const auto set = [&address](const std::string& text) {
    address = text == "off" ? std::nullopt : std::optional(net::Address::Parse(text));
  };
  set(initial);
  AddParsed(command, name, about, set)->type_name("HOST:PORT|off")->default_str(initial);
}

void AddAnnouncing(CLI::App& command, ServeOptions& options) {
  const auto set_url = [&options](const std::string& text) { options.announce = net::ZooKeeperUrl::Parse(text); };
  CLI::Option* const announce =
      AddParsed(command, "--announce", "Register in this ZooKeeper, for clients to find", set_url)
          ->type_name("zk://HOST:PORT[,...][/ROOT]");
  const auto set_host = [&options](const std::string& text) {
    // Only an IPv6 address has colons, and it has at least two.
    if (text.empty() || net::IsWildcard(text) || std::ranges::count(text, ':') == 1 || text.starts_with('[')) {
      throw CLI::ValidationError("--announce-host",
                                 Quoted(text) + " is not a host that clients can reach; give no port or brackets");
    }
    options.announce_host = text;
  };
  AddParsed(command, "--announce-host", "The name or address by which clients reach it", set_host)
      ->type_name("HOST")
      ->needs(announce);
}

void AddHBase(CLI::App& command, ServeOptions& options) {
  const auto set_url = [&options](const std::string& text) { options.hbase = hbase::ParseClusterUrl(text); };
  CLI::Option* const cluster =
      AddParsed(command, "--hbase", "Be a gateway to this HBase cluster, and store nothing", set_url)
          ->type_name("zk://HOST:PORT[,...][/ROOT]|rpc://HOST:PORT[,...]");
  command.add_option("--hbase-timeout", options.hbase_timeout, "Seconds for which a call waits for the cluster")
      ->transform(Between(1, 3600))
      ->type_name("SECONDS")
      ->default_val(30)
      ->needs(cluster);
  // They do up to a third of a gateway's work, and fewer make larger batches.
  command.add_option("--hbase-threads", options.hbase_threads, "Threads that talk to the cluster")
      ->transform(Between(1, hbase::kThreadsMax))
      ->type_name("COUNT")
      ->default_val(std::min((UsableCores() + 2) / 3, hbase::kThreadsMax))
      ->needs(cluster);
}

void AddSecurity(CLI::App& command, SecurityOptions& options) {
  const auto add_file = [&command](const char* name, std::string& path, const char* about) {
    // An unset variable in a script must not turn a protection off.
    return command.add_option(name, path, about)
        ->check(CLI::Validator(CLI::ExistingFile).description(""))
        ->type_name("FILE")
        ->group("Security");
  };
  CLI::Option* const users =
      add_file("--users", options.users_file, "Who may log in, and their rights; read again at SIGHUP");
  CLI::Option* const certificate = add_file("--tls-cert", options.tls.certificate,
                                            "Offer TLS on every port, with this PEM certificate; read again at SIGHUP");
  add_file("--tls-key", options.tls.key, "Its key, if that is in another file")->needs(certificate);
  add_file("--tls-client-ca", options.tls.ca, "The authorities whose client certificates name users")
      ->needs(certificate)
      ->needs(users);
  command
      .add_option("--login-timeout", options.login_timeout, "Seconds after which a connection with no user is closed")
      ->check(CLI::Range(1, 86400).description(""))
      ->type_name("SECONDS")
      ->default_val(60)
      ->needs(users)
      ->group("Security");
  command.add_flag("--allow-anyone", options.allows_anyone, "Listen beyond loopback even without --users")
      ->group("Security");
  command
      .add_flag("--take-clear-passwords", options.takes_clear_passwords,
                "Take passwords from other machines without TLS")
      ->group("Security");
}

void AddSites(CLI::App& command, ServeOptions& options) {
  const auto set_name = [&options](const std::string& text) {
    sites::ValidateSiteName(text);
    options.site = text;
  };
  AddParsed(command, "--site", "This site's name, which lets it replicate with others", set_name)->type_name("NAME");
  const auto add_peer = [&options](const std::string& text) {
    const net::Address peer = net::Address::Parse(text);
    if (std::ranges::count(options.peers, peer.text(), &net::Address::text) == 0) options.peers.push_back(peer);
  };
  AddRepeated(command, "--peer", "Another site's admin port; give one for each", add_peer)->type_name("HOST:PORT");
  command
      .add_option("--compare-every", options.compare_every, "Seconds between comparisons of all keys with each peer")
      ->transform(Between(1, 30 * 86400))
      ->type_name("SECONDS")
      ->default_val(600);
  AddCredentials(command, "peer-", options.peer_credentials);
}

}  // namespace

void AddServeCommand(CLI::App& app, std::function<void(const ServeOptions&)> serve) {
  const auto options = std::make_shared<ServeOptions>();
  CLI::App& command = *app.add_subcommand("serve", "Run the server until SIGTERM");
  AddConfiguration(command);
  const CLI::Option* const data =
      command.add_option("--data", options->data, "Data directory, created if missing; with --hbase, for spools only")
          ->type_name("DIR")
          ->default_val("data");
  command.add_option("--backups", options->backups, "Where `cellar backup` has this server put its backups")
      ->type_name("DIR");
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
      ->transform(Between(1, 86400))
      ->type_name("SECONDS")
      ->default_val(300);
  command.add_option("--token-window", options->token_window, "Seconds for which a retry token is remembered")
      ->transform(Between(1, 7 * 86400))
      ->type_name("SECONDS")
      ->default_val(kDefaultTokenWindow.count());
  command.add_option("--slow-ms", options->slow_time, "Log the requests that take this many milliseconds or more")
      ->transform(Between(0, 86'400'000))
      ->type_name("MS")
      ->default_val(1000);
  AddAnnouncing(command, *options);
  AddSecurity(command, options->security);
  AddSites(command, *options);
  command.callback([options, data, serve = std::move(serve)] {
    if (options->hbase && data->empty()) options->data = std::filesystem::temp_directory_path();
    if (options->memory_bytes < kMemoryBytesMin) {
      throw CLI::ValidationError("--memory",
                                 fmt::format("{} bytes is too little; give at least 128MiB", options->memory_bytes));
    }
    serve(*options);
  });
}

}  // namespace cellar
