#include "crdt/kind.h"

#include <algorithm>
#include <array>

namespace cellar::crdt {
namespace {

struct Named {
  Kind kind;
  std::string_view name;
};

constexpr std::array<Named, 7> kKinds{{{Kind::kCounter, "counter"},
                                       {Kind::kSet, "set"},
                                       {Kind::kMap, "map"},
                                       {Kind::kRegister, "register"},
                                       {Kind::kFlag, "flag"},
                                       {Kind::kGrowOnlySet, "gset"},
                                       {Kind::kHyperLogLog, "hll"}}};

}  // namespace

std::string_view NameOf(Kind kind) {
  const auto* found = std::ranges::find(kKinds, kind, &Named::kind);
  return found == kKinds.end() ? std::string_view() : found->name;
}

std::optional<Kind> KindNamed(std::string_view name) {
  const auto* found = std::ranges::find(kKinds, name, &Named::name);
  return found == kKinds.end() ? std::nullopt : std::optional(found->kind);
}

}  // namespace cellar::crdt
