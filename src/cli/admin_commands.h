#pragma once

#include <string>
#include <string_view>

#include "cli/remote.h"

// The commands that ask a running server. They print their result, and throw what goes wrong.
namespace cellar {

// Returns the reply's body. Throws the server's reason unless it has this status.
std::string AskAdmin(const Remote& admin, std::string_view method, std::string_view target, int status,
                     std::string_view body = {});

void CreateBucketType(const Remote& admin, std::string_view name, std::string_view props);
void ListBucketTypes(const Remote& admin);
void EnableTokens(const Remote& admin, std::string_view table);
void ListSites(const Remote& admin);
void RetireSite(const Remote& admin, std::string_view site);

}  // namespace cellar
