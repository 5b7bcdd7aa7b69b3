#pragma once

#include <string_view>

// Each fails unless a connection's replies are whole and well formed, by another reader than Cellar's.
namespace cellar::fuzz {

void CheckThriftReplies(std::string_view replies);
void CheckRiakPbReplies(std::string_view replies);
// Their bodies too, by their types.
void CheckHttpReplies(std::string_view requests, std::string_view replies);

}  // namespace cellar::fuzz
