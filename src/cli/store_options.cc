// The commands that work on a store as a whole.

#include "cli/backup_commands.h"
#include "cli/copy_command.h"
#include "cli/options.h"

namespace cellar {
namespace {

struct BackupOptions {
  Remote admin;
  std::filesystem::path data;
  std::filesystem::path backups;
  std::optional<size_t> keep;
  std::optional<uint32_t> id;
};

CLI::App& AddOnBackups(CLI::App& parent, const std::string& name, const std::string& about, BackupOptions& options) {
  CLI::App& command = *parent.add_subcommand(name, about);
  command.add_option("backups", options.backups, "The directory of backups")->type_name("DIR")->required();
  return command;
}

CLI::Option* AddId(CLI::App& command, const std::string& about, BackupOptions& options) {
  return command.add_option("--id", options.id, about)->transform(Between(1, UINT32_MAX))->type_name("ID");
}

void AddBackupCommands(CLI::App& app) {
  const auto options = std::make_shared<BackupOptions>();
  CLI::App& backup = *app.add_subcommand("backup", "Back up the embedded store of a running or stopped server");
  backup.require_subcommand(0, 1);
  AddRemote(backup, Port::kAdmin, options->admin);
  CLI::Option* const data =
      backup.add_option("--data", options->data, "A stopped server's data directory")->type_name("DIR");
  CLI::Option* const to =
      backup.add_option("--to", options->backups, "Where its backups go; a running server uses its own --backups");
  to->type_name("DIR")->needs(data);
  data->needs(to);
  backup.add_option("--keep", options->keep, "Then delete all but this many newest backups of the store")
      ->transform(Between(1, 1'000'000))
      ->type_name("COUNT");
  backup.callback([options, &backup, data] {
    if (!backup.get_subcommands().empty()) return;
    if (data->empty()) return BackUpServer(options->admin, options->keep);
    BackUpStoppedStore(options->data, options->backups, options->keep);
  });

  AddOnBackups(backup, "list", "List the backups in a directory", *options).callback([options] {
    ListBackups(options->backups);
  });
  CLI::App& verify = AddOnBackups(backup, "verify", "Read backups through, and check every checksum", *options);
  AddId(verify, "Only this one", *options);
  verify.callback([options] { VerifyBackups(options->backups, options->id); });
  CLI::App& remove = AddOnBackups(backup, "delete", "Delete a backup, and the files that no other needs", *options);
  AddId(remove, "Which one", *options)->required();
  remove.callback([options] { DeleteBackup(options->backups, options->id.value_or(0)); });

  CLI::App& restore = AddOnBackups(app, "restore", "Make a new data directory from a backup", *options);
  AddId(restore, "This one, rather than the newest", *options);
  restore.add_option("--data", options->data, "A new or empty directory")->type_name("DIR")->required();
  restore.callback([options] { RestoreBackup(options->backups, options->id, options->data); });
}

void AddCopyCommand(CLI::App& app) {
  const auto options = std::make_shared<CopyOptions>();
  CLI::App& copy = *app.add_subcommand("copy", "Copy tables and data types between embedded stores and HBase");
  copy.footer(
      "A store is the data directory of a stopped server, or a cluster: zk://HOST:PORT or rpc://HOST:PORT.\n"
      "After an interruption, run the same command again.");
  const auto add_store = [&copy](const std::string& name, const std::string& about, StoreName& store) {
    return AddParsed(copy, name, about, [&store](const std::string& text) { store = ParseStoreName(text); })
        ->type_name("STORE");
  };
  CLI::Option* const from = add_store("--from", "The source, whose contents stay as they are", options->from);
  add_store("--to", "The destination", options->to)->required();
  CLI::Option* const table =
      copy.add_option("--table", options->tables, "Only this table; may be repeated")->type_name("NAME");
  CLI::Option* const data_types =
      copy.add_flag("--data-types", options->data_types, "Only data types, objects and bucket types, and any --table");
  CLI::Option* const abandon =
      copy.add_flag("--abandon")->description("Empty the tables of an unfinished copy, and forget it");
  abandon->excludes(from, table, data_types);
  copy.add_option("--hbase-timeout", options->hbase_timeout, "Seconds for which a call waits for a cluster")
      ->transform(Between(1, 3600))
      ->type_name("SECONDS")
      ->default_val(60);
  copy.callback([options, from, abandon] {
    if (!abandon->empty()) return RunAbandonCopy(*options);
    if (from->empty()) throw CLI::RequiredError("--from");
    RunCopy(*options);
  });
}

}  // namespace

void AddStoreCommands(CLI::App& app) {
  AddBackupCommands(app);
  AddCopyCommand(app);
}

}  // namespace cellar
