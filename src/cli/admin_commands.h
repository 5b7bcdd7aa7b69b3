#pragma once

#include <string_view>

#include "net/address.h"

// The commands that ask a running server. They print their result, and throw what goes wrong.
namespace cellar {

void CreateBucketType(const net::Address& admin, std::string_view name, std::string_view props);
void ListBucketTypes(const net::Address& admin);
void EnableTokens(const net::Address& admin, std::string_view table);

}  // namespace cellar
