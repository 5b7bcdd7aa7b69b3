#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Numbers, flags and bytes, as paths, parameters, JSON and XML spell them.
namespace cellar {

// These throw kInvalidArgument, with `what` naming the value.
int64_t ParseNumber(std::string_view what, std::string_view text);
bool ParseFlag(std::string_view what, std::string_view text);
// Takes either alphabet, with or without padding and white space.
std::string ParseBase64(std::string_view what, std::string_view text);

std::string Base64(std::string_view bytes);

}  // namespace cellar
