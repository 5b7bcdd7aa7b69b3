#include "service/keys/object.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.h"

namespace cellar {
namespace {

bool Matches(const std::vector<std::string>& tags, const Object& object) {
  return std::ranges::count(tags, "*") != 0 || std::ranges::count(tags, object.etag()) != 0;
}

}  // namespace

std::string Object::etag() const {
  return siblings.size() == 1 ? siblings.front().vtag : fmt::format("{:016x}", StableHash(vclock));
}

Verdict Precondition::Judge(const Object* object) const {
  if (!object) return vclock || match ? Verdict::kNotFound : Verdict::kDone;
  const auto modified_s = static_cast<int64_t>(object->modified_us() / 1'000'000);
  if ((vclock && *vclock != object->vclock) || (match && !Matches(*match, *object)) ||
      (unmodified_since_s && modified_s > *unmodified_since_s)) {
    return Verdict::kModified;
  }
  return none_match && Matches(*none_match, *object) ? Verdict::kMatchFound : Verdict::kDone;
}

}  // namespace cellar
