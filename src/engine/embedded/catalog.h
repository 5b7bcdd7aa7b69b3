#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "engine/embedded/table.h"

namespace cellar::embedded {

// All tables and namespaces at one moment. Shared as a constant: a change edits a copy, which then replaces it.
struct Catalog {
  // These throw kTableNotFound, and the second also kTableDisabled.
  [[nodiscard]] const std::shared_ptr<const Table>& TableNamed(const TableName& name) const;
  [[nodiscard]] const std::shared_ptr<const Table>& EnabledTable(const TableName& name) const;
  // Null if the space has been dropped.
  [[nodiscard]] const Table* TableUsing(SpaceId space) const;
  // An estimate of its memory.
  [[nodiscard]] size_t Bytes() const;

  // The edits behind Engine's calls of the same names.
  void CreateTable(const TableSchema& schema, const std::vector<std::string>& split_keys, Timestamp now);
  void AlterTable(TableSchema schema);
  void SetEnabled(const TableName& name, bool enabled);
  void TruncateTable(const TableName& name, bool keep_split_keys, Timestamp now);
  void DropTable(const TableName& name);
  void ForgetDeletes(const TableName& name);
  void CreateNamespace(const NamespaceSchema& schema);
  void AlterNamespace(const NamespaceSchema& schema);
  void DropNamespace(const std::string& name);

  std::map<std::string, std::shared_ptr<const Table>> tables;
  std::map<std::string, Attributes> namespaces;
  std::string cluster_id;
  SpaceId next_space = 1;
  std::set<SpaceId> dropped_spaces;

 private:
  Table& Edit(const TableName& name);
  void Renew(SpaceId& space);
  void RequireDisabled(const TableName& name) const;
};

}  // namespace cellar::embedded
