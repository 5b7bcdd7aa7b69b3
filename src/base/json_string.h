#pragma once

#include <string>
#include <string_view>

namespace cellar {

// Appends any bytes as a JSON string, with its quotes. A byte that is no part of UTF-8 becomes one of the escapes
// \udc80 to \udcff, which no text has, so different bytes never look the same.
void AppendJsonString(std::string& out, std::string_view bytes);

}  // namespace cellar
