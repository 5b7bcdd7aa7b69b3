#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// How clients' JSON is read, in bodies and in filters. These throw kInvalidArgument, with `what` naming the value.
namespace cellar {

// A string, or an integer or boolean left unquoted. Any other number has lost its spelling.
std::string JsonText(std::string_view what, const boost::json::value& value);
// Whole, though it may be quoted or written as 10.0.
int64_t JsonNumber(std::string_view what, const boost::json::value& value);
// Base64 in a string.
std::string JsonBytes(std::string_view what, const boost::json::value& value);
// One item may stand in place of a list.
std::span<const boost::json::value> JsonItems(const boost::json::value& value);

// The parser keeps only the last member of each name. `root` is what it made of `text`.
void RefuseRepeatedNames(std::string_view text, const boost::json::value& root);

}  // namespace cellar
