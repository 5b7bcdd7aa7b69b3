#include "cli/options.h"

#include "base/error.h"
#include "base/scalars.h"
#include "cli/secret.h"

namespace cellar {

namespace {

OptionParser Checked(const std::string& name, OptionParser parse) {
  return [name, parse = std::move(parse)](const std::string& text) {
    try {
      parse(text);
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
}

}  // namespace

CLI::Option* AddParsed(CLI::App& command, const std::string& name, const std::string& about, OptionParser parse) {
  return command.add_option_function<std::string>(name, Checked(name, std::move(parse)), about);
}

CLI::Option* AddRepeated(CLI::App& command, const std::string& name, const std::string& about,
                         const OptionParser& parse) {
  const auto add = [each = Checked(name, parse)](const std::vector<std::string>& all) {
    std::ranges::for_each(all, each);
  };
  return command.add_option_function<std::vector<std::string>>(name, add, about)->delimiter(',');
}

CLI::Validator Between(int64_t least, int64_t most) {
  const auto rewrite = [least, most](std::string& text) -> std::string {
    try {
      const int64_t number = ParseNumber("it", text);
      text = std::to_string(number);
      return number < least || number > most ? fmt::format("it must be from {} to {}", least, most) : "";
    } catch (const Error& error) {
      return error.what();
    }
  };
  return {rewrite, ""};
}

void AddCredentials(CLI::App& command, const std::string& prefix, net::Credentials& credentials) {
  const auto flag = [&prefix](const char* name) { return "--" + prefix + name; };
  const auto set_password = [&credentials](const std::string& path) { credentials.password = ReadPasswordFile(path); };
  const std::string password_variable = VariableOf(prefix + "password");
  const auto set_user = [&credentials, password_variable](const std::string& name) {
    credentials.user = name;
    if (!credentials.password.empty()) return;
    const char* const given = std::getenv(password_variable.c_str());
    credentials.password = given ? given : AskPassword("Password: ");
  };
  // Their callbacks run in this order, so the user's knows whether there was a file.
  for (CLI::Option* option : {
           AddParsed(command, flag("password-file"),
                     "Holds the password; otherwise " + password_variable + " does, or it is asked for", set_password)
               ->type_name("FILE"),
           AddParsed(command, flag("user"), "Log in with this name and a password", set_user)->type_name("NAME"),
           command.add_flag(flag("tls"), credentials.tls, "Use TLS, trusting the system's authorities"),
           command.add_option(flag("tls-ca"), credentials.files.ca, "Use TLS, trusting only these authorities")
               ->type_name("FILE"),
           command
               .add_option(flag("client-cert"), credentials.files.certificate,
                           "Use TLS, and log in with this certificate")
               ->type_name("FILE"),
           command.add_option(flag("client-key"), credentials.files.key, "Its key, if that is in another file")
               ->type_name("FILE"),
           command.add_flag(flag("send-clear-password"), credentials.allows_clear_password,
                            "Send the password to another machine without TLS"),
       }) {
    option->envname(VariableOf(option->get_lnames().front()))->group("Logging in");
  }
}

void AddRemote(CLI::App& command, Port port, Remote& remote) {
  const bool admin = port == Port::kAdmin;
  const auto set = [&remote](const std::string& text) { remote.address = net::Address::Parse(text); };
  set(admin ? "127.0.0.1:9095" : "127.0.0.1:9090");
  AddParsed(command, admin ? "--admin" : "--thrift", admin ? "The server's admin port" : "The server's Thrift port",
            set)
      ->type_name("HOST:PORT")
      ->envname(VariableOf(admin ? "admin" : "thrift"))
      ->default_str(remote.address.text());
  AddCredentials(command, "", remote.credentials);
}

}  // namespace cellar
