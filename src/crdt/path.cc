#include "crdt/path.h"

#include <utility>

#include "base/error.h"
#include "base/ordered_bytes.h"

namespace cellar::crdt {
namespace {

using Role = Segment::Role;

std::string Extended(std::string_view parent, Role role, size_t more_bytes) {
  std::string path;
  path.reserve(parent.size() + 1 + more_bytes);
  path.append(parent).push_back(static_cast<char>(role));
  return path;
}

[[noreturn]] void ThrowDamaged(std::string_view path) {
  throw Error(Code::kCorruption, "the stored name {} of a field or member is damaged", Quoted(path));
}

}  // namespace

std::string FieldPath(std::string_view map, std::string_view name, Kind kind) {
  std::string path = Extended(map, Role::kField, name.size() + kPartEnd.size() + 1);
  AppendPart(path, name);
  path.push_back(static_cast<char>(kind));
  return path;
}

std::string MemberPath(std::string_view set, std::string_view member) {
  return std::move(Extended(set, Role::kMember, member.size()).append(member));
}

std::string PiecePath(std::string_view name) { return std::move(Extended({}, Role::kPiece, name.size()).append(name)); }

Segment TakeSegment(std::string_view& path) {
  const std::string_view whole = path;
  const auto role = static_cast<Role>(path.front());
  path.remove_prefix(1);
  if (role == Role::kMember || role == Role::kPiece) return {role, std::string(std::exchange(path, {})), {}};
  std::string name = TakePart(path);
  if (role != Role::kField || path.empty()) ThrowDamaged(whole);
  const auto kind = static_cast<Kind>(path.front());
  if (NameOf(kind).empty()) ThrowDamaged(whole);
  path.remove_prefix(1);
  return {role, std::move(name), kind};
}

void ForEachAncestor(std::string_view path, absl::FunctionRef<void(std::string_view)> visit) {
  for (std::string_view rest = path; !rest.empty(); TakeSegment(rest)) visit(path.substr(0, path.size() - rest.size()));
}

}  // namespace cellar::crdt
