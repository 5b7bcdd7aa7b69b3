#pragma once

#include <string>

// Passwords come from a file, the environment or the terminal, since anyone can see a command's arguments.
namespace cellar {

// The file's first line. Throws kInvalidArgument.
std::string ReadPasswordFile(const std::string& path);
// Asks on the terminal, which does not show the answer. Throws kInvalidArgument without one.
std::string AskPassword(const std::string& prompt);

}  // namespace cellar
