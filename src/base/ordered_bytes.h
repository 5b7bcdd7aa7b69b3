#pragma once

#include <string>
#include <string_view>

// Byte strings as parts of a longer key. A zero byte is written as 00 FF and the part ends with 00 01, so keys sort by
// their parts in turn; a length prefix would sort "b" before "aa". This is stored: never change it.
namespace cellar {

constexpr std::string_view kPartEnd("\0\1", 2);

void AppendPart(std::string& key, std::string_view bytes);

// Removes the first part from `key`. Throws kCorruption if it has no end.
std::string TakePart(std::string_view& key);

}  // namespace cellar
