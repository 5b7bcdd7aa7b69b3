#include "cli/admin_commands.h"
#include "cli/options.h"
#include "cli/security.h"

namespace cellar {
namespace {

void AddTokenCommands(CLI::App& app) {
  struct Options {
    Remote admin;
    std::string table;
  };
  const auto options = std::make_shared<Options>();
  CLI::App& group = *app.add_subcommand("tokens", "Manage retry tokens on a running server");
  group.require_subcommand(1);
  CLI::App& enable = *group.add_subcommand("enable", "Make a table on HBase take tokens, by adding a hidden family");
  enable.add_option("table", options->table, "Its name")->required();
  AddRemote(enable, Port::kAdmin, options->admin);
  enable.callback([options] { EnableTokens(options->admin, options->table); });
}

void AddBucketTypeCommands(CLI::App& app) {
  struct Options {
    Remote admin;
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
  for (CLI::App* command : {&create, &list}) AddRemote(*command, Port::kAdmin, options->admin);
  create.callback([options] { CreateBucketType(options->admin, options->name, options->props); });
  list.callback([options] { ListBucketTypes(options->admin); });
}

void AddUserCommands(CLI::App& app) {
  CLI::App& group = *app.add_subcommand("users", "Prepare the file for `serve --users`");
  group.require_subcommand(1);
  group.add_subcommand("hash", "Ask for a password, or read one line of input, and print its hash")
      ->callback(PrintPasswordHash);
  const auto path = std::make_shared<std::string>();
  CLI::App& check = *group.add_subcommand("check", "Check a file of users, and list their logins and rights");
  check.add_option("file", *path, "Its path")->required();
  check.callback([path] { PrintUsers(*path); });
}

void AddSiteCommands(CLI::App& app) {
  struct Options {
    Remote admin;
    std::string site;
  };
  const auto options = std::make_shared<Options>();
  CLI::App& group = *app.add_subcommand("site", "See and manage the other sites of a running server");
  group.require_subcommand(1);
  CLI::App& list = *group.add_subcommand("list", "List the sites, and how replication to each is going");
  CLI::App& retire = *group.add_subcommand("retire", "Stop waiting for a site, and refuse it from now on");
  retire.add_option("site", options->site, "Its name or id")->required();
  for (CLI::App* command : {&list, &retire}) AddRemote(*command, Port::kAdmin, options->admin);
  list.callback([options] { ListSites(options->admin); });
  retire.callback([options] { RetireSite(options->admin, options->site); });
}

}  // namespace

void AddAdminCommands(CLI::App& app) {
  AddBucketTypeCommands(app);
  AddTokenCommands(app);
  AddUserCommands(app);
  AddSiteCommands(app);
}

}  // namespace cellar
