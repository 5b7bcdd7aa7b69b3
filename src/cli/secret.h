#pragma once

#include <iosfwd>
#include <string>

// Passwords come from a file, the environment or the terminal, since anyone can see a command's arguments.
namespace cellar {

// These give the first line, and throw kInvalidArgument.
std::string ReadPassword(std::istream& input, const std::string& name);
std::string ReadPasswordFile(const std::string& path);
// Asks on the terminal, which does not show the answer. Throws kInvalidArgument without one.
std::string AskPassword(const std::string& prompt);

}  // namespace cellar
