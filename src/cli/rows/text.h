#pragma once

#include <string>
#include <string_view>

// Bytes as people read and type them. \xNN is any byte, and \\ is a backslash.
namespace cellar::rows {

// UTF-8 with no control characters but tabs and line breaks.
bool IsText(std::string_view bytes);

// Escapes whatever a terminal would act on, hide or reorder, and what is not UTF-8.
std::string Escaped(std::string_view bytes);
// The same for a message, whose backslashes stay as they are.
std::string Printable(std::string_view message);
std::string EscapedByte(char byte);
// Escaped, shortened and in quotes.
std::string Cited(std::string_view bytes);

std::string Hex(std::string_view bytes);

// These throw std::invalid_argument.
std::string Unescaped(std::string_view text);
std::string FromHex(std::string_view text);

}  // namespace cellar::rows
