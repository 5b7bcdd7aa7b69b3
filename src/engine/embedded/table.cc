#include "engine/embedded/table.h"

#include <algorithm>

#include "engine/engine.h"

namespace cellar::embedded {
namespace {

const Family* Find(const std::vector<Family>& families, std::string_view name) {
  const auto found = std::ranges::lower_bound(families, name, std::less<>(), &Family::name);
  return found != families.end() && found->name == name ? &*found : nullptr;
}

}  // namespace

void Table::SetSchema(TableSchema normalized) {
  schema = std::move(normalized);
  read_only = schema.read_only();
  durability = schema.durability();
  const std::vector<Family> before = std::exchange(families, {});
  for (const FamilySchema& family : schema.families) {
    const Family* known = Find(before, family.name);
    families.push_back({family.name, known ? known->id : next_family_id++, family.retention()});
  }
}

const Family& Table::FamilyNamed(std::string_view name) const {
  if (const Family* family = Find(families, name)) return *family;
  ThrowFamilyNotFound(schema.name, name);
}

std::optional<Retention> Table::RetentionIn(SpaceId space, FamilyId id) const {
  const auto found = std::ranges::find(families, id, &Family::id);
  if (found == families.end()) return std::nullopt;
  return space == marker_space ? Retention{} : found->retention;
}

}  // namespace cellar::embedded
