#include "cli/secret.h"

#include <unistd.h>

#include <fstream>

#include "base/error.h"

namespace cellar {

std::string ReadPassword(std::istream& input, const std::string& name) {
  std::string password;
  std::getline(input, password);
  // As editors on Windows save it.
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (password.starts_with(kByteOrderMark)) password.erase(0, kByteOrderMark.size());
  if (password.ends_with('\r')) password.pop_back();
  if (password.empty()) throw Error(Code::kInvalidArgument, "the first line of {} holds no password", name);
  return password;
}

std::string ReadPasswordFile(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw Error(Code::kInvalidArgument, "cannot read {}: {}", Quoted(path), LastSystemError());
  return ReadPassword(file, Quoted(path));
}

std::string AskPassword(const std::string& prompt) {
  // Without a terminal getpass() would take a line of the command's own input.
  const char* const typed = std::ifstream("/dev/tty") ? ::getpass(prompt.c_str()) : nullptr;
  if (!typed || *typed == '\0') throw Error(Code::kInvalidArgument, "no password was given");
  return typed;
}

}  // namespace cellar
