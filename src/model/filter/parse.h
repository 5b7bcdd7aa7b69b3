#pragma once

#include <memory>
#include <string_view>

// The three ways in which clients write a filter, all described in docs/filters.md. None returns null. They throw
// kInvalidArgument for what is malformed or unknown, and kTooLarge past a limit.
namespace cellar {

struct Filter;

// Such as "PrefixFilter('a') AND KeyOnlyFilter()".
std::shared_ptr<const Filter> ParseFilterLanguage(std::string_view text);
// The REST gateway's form, such as {"type": "PrefixFilter", "value": "YQ=="}.
std::shared_ptr<const Filter> ParseFilterJson(std::string_view text);
// What Java's client sends: a class name and that class's message.
std::shared_ptr<const Filter> ParseFilterProtobuf(std::string_view bytes);

}  // namespace cellar
