#pragma once

#include "service/sites/sender.h"

// Finds the keys in which two sites differ. One digest stands for thousands of rows, and only spans that differ are
// cut up further, so what is sent follows the number of differences.
namespace cellar::sites {

// Gives the sender every key that the peer does not have alike. A routine one works for a tenth of the time, and does
// not bring back the row of a deleted key, which the peer may just have dropped.
Task<> Compare(const Context& context, Peer& peer, Sender& sender, bool is_routine);

Task<> AnswerSpans(const Context& context, const pb::Request& request, pb::Reply& reply);

}  // namespace cellar::sites
