#include "open_scanner.h"

namespace cellar::internal {

OpenScanner::~OpenScanner() {
  if (connection_->failed()) return;
  // A destructor should not wait long.
  connection_->set_timeout(std::min(options_.connect_timeout, options_.call_timeout));
  try {
    connection_->Call("closeScanner", id_);
  } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the server expires a scanner that is left open.
  }
  connection_->set_timeout(options_.call_timeout);
}

}  // namespace cellar::internal
