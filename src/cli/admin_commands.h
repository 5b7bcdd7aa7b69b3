#pragma once

#include <string_view>

#include "cli/remote.h"

// The commands that ask a running server. They print their result, and throw what goes wrong.
namespace cellar {

void CreateBucketType(const Remote& admin, std::string_view name, std::string_view props);
void ListBucketTypes(const Remote& admin);
void EnableTokens(const Remote& admin, std::string_view table);

}  // namespace cellar
