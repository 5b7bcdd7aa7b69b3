#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "service/sites/membership.h"

namespace cellar::sites {

// Sites work together only if theirs are the same.
constexpr uint32_t kProtocolVersion = 3;

// Throws kRefused with the other site's refusal, and Busy if that will pass.
Task<pb::Reply> Exchange(Link& link, pb::Request request);

struct Busy : Error {
  explicit Busy(std::string_view reason) : Error(Code::kUnavailable, "{}", reason) {}
};

// Another site, and the links on which it has answered.
class Peer {
 public:
  Peer(uint64_t id, Membership& membership) : id_(id), membership_(membership) {}

  void Attach(std::shared_ptr<Link> link, uint64_t epoch);
  void Detach(const Link& link);
  // Make it before reading what it is to carry.
  [[nodiscard]] pb::Request NewRequest() const;
  // A link that fails is not used again until it is attached again. Throws as Exchange().
  Task<pb::Reply> Call(pb::Request request);

  [[nodiscard]] uint64_t id() const { return id_; }
  [[nodiscard]] uint64_t epoch() const { return epoch_; }
  [[nodiscard]] bool is_linked() const { return !links_.empty(); }

 private:
  uint64_t id_;
  Membership& membership_;
  uint64_t epoch_ = 0;
  // Those that this server opened come first, and otherwise the newest.
  std::vector<std::shared_ptr<Link>> links_;
};

}  // namespace cellar::sites
