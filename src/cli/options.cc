#include "cli/options.h"

#include "base/error.h"

namespace cellar {

CLI::Option* AddParsed(CLI::App& command, const std::string& name, const std::string& about, OptionParser parse) {
  const auto set = [name, parse = std::move(parse)](const std::string& text) {
    try {
      parse(text);
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return command.add_option_function<std::string>(name, set, about);
}

void AddRemote(CLI::App& command, Port port, Remote& remote) {
  const bool admin = port == Port::kAdmin;
  const auto set = [&remote](const std::string& text) { remote.address = net::Address::Parse(text); };
  set(admin ? "127.0.0.1:9095" : "127.0.0.1:9090");
  AddParsed(command, admin ? "--admin" : "--thrift", admin ? "The server's admin port" : "The server's Thrift port",
            set)
      ->type_name("HOST:PORT")
      ->default_str(remote.address.text());
}

}  // namespace cellar
