#pragma once

#include <string>
#include <string_view>

namespace cellar {

bool IsAscii(std::string_view bytes);

// Removes the first character from `bytes`, which must not be empty. Bad bytes become U+FFFD, as many as in Java.
char32_t TakeCodePoint(std::string_view& bytes);

// Well-formed UTF-8 for the text that Java would decode from the bytes.
std::string AsUtf8(std::string_view bytes, bool latin1);

}  // namespace cellar
