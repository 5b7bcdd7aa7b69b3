#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <string_view>

#include "crdt/kind.h"

// A path names one entry of a key. The root's is empty. This is stored: never change it.
//
//   path  := field* [leaf]
//   field := 'f' part(name) kind:u8       part() is in base/ordered_bytes.h
//   leaf  := 'm' member | 'p' name        a set's member, or a piece of a HyperLogLog or an object
//
// What lies inside a field has the field's path as a prefix, so it sorts directly after the field, and members sort by
// their bytes.
namespace cellar::crdt {

std::string FieldPath(std::string_view map, std::string_view name, Kind kind);
std::string MemberPath(std::string_view set, std::string_view member);
std::string PiecePath(std::string_view name);

struct Segment {
  enum class Role : char { kField = 'f', kMember = 'm', kPiece = 'p' };

  Role role;
  std::string name;
  // Only for a field.
  Kind kind;
};

// Removes the first segment from `path`, which must not be empty. Throws kCorruption.
Segment TakeSegment(std::string_view& path);

// Visits the root's path and those of the fields around `path`, outermost first.
void ForEachAncestor(std::string_view path, absl::FunctionRef<void(std::string_view)> visit);

// A HyperLogLog's pieces have names of one byte.
inline bool IsObjectPiece(std::string_view path) {
  return path.size() > 2 && path.starts_with(static_cast<char>(Segment::Role::kPiece));
}
inline bool IsRootMember(std::string_view path) { return path.starts_with(static_cast<char>(Segment::Role::kMember)); }

}  // namespace cellar::crdt
