#include "service/access/rights.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace cellar {
namespace {

struct NamedRight {
  std::string_view name;
  Rights rights;
  bool is_only_of_server = false;
};

constexpr auto kNamedRights = std::to_array<NamedRight>({{"admin", Rights::kAdmin},
                                                         {"read", Rights::kRead},
                                                         {"write", Rights::kWrite},
                                                         {"metrics", Rights::kMetrics, true},
                                                         {"replicate", Rights::kReplicate, true}});

Rights Granted(const Grants::ByName& grants, std::string_view name) {
  const auto found = grants.find(name);
  return found == grants.end() ? Rights::kNone : found->second;
}

}  // namespace

Rights ParseRight(std::string_view name, bool of_server) {
  const auto* const found = std::ranges::find(kNamedRights, name, &NamedRight::name);
  if (found != kNamedRights.end() && (of_server || !found->is_only_of_server)) return found->rights;
  throw Error(Code::kInvalidArgument, R"({} is not a right here; give "read", "write"{} or "admin", or a list of them)",
              Quoted(name), of_server ? R"(, "metrics", "replicate")" : "");
}

std::string NamesOf(Rights rights) {
  if (rights == Rights::kAdmin) return "admin";
  std::string names;
  for (const NamedRight& each : kNamedRights) {
    if (Includes(rights, each.rights)) names.append(names.empty() ? "" : " and ").append(each.name);
  }
  return names;
}

Rights Grants::OnNamespace(std::string_view name) const { return server | Granted(namespaces, name); }

Rights Grants::OnTable(const TableName& table) const {
  return OnNamespace(table.name_space()) | Granted(tables, table.text());
}

Rights Grants::OnBucketType(std::string_view type) const { return server | Granted(bucket_types, type); }

bool Grants::ReachInto(std::string_view name_space) const {
  const auto is_inside = [name_space](const auto& grant) {
    return TableName::Trusted(grant.first).name_space() == name_space;
  };
  return Reveals(OnNamespace(name_space)) || std::ranges::any_of(tables, is_inside);
}

}  // namespace cellar
