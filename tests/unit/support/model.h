#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/schema.h"
#include "support/pieces.h"

namespace cellar::test {

// One table by the rules of docs/data-model.md, as plainly as they can be written: a version is erased the moment
// that it dies, and no delete is ever merged with another.
class Model {
 public:
  using Families = std::map<std::string, Retention>;

  explicit Model(Timestamp now) : now_(now) {}

  [[nodiscard]] Timestamp now() const { return now_; }
  [[nodiscard]] const Families& families() const { return families_; }
  void SetClock(Timestamp now);
  void SetFamilies(Families families);
  void Truncate() { rows_.clear(); }
  void Compact(bool major);

  // Throws, with nothing written, where the write fails.
  WriteResult Write(const RowWrite& write);
  [[nodiscard]] Piece Read(const Get& get) const;
  [[nodiscard]] std::vector<Piece> Read(const Scan& scan) const;
  [[nodiscard]] std::optional<Cell> Newest(const std::string& row, const Column& column) const;
  // Counts the deleted versions that are kept, too.
  [[nodiscard]] size_t CountVersions() const;

  // The document leaves open whether what was hidden shows again before it is reclaimed. These say whether setting
  // the clock forwards could uncover a version, and whether setting it back could revive a delete.
  [[nodiscard]] bool MayUncoverVersions(Timestamp later) const;
  [[nodiscard]] bool MayReviveDeletes(Timestamp earlier) const;

 private:
  struct Version {
    std::string value;
    std::optional<int64_t> ttl_ms;
    bool server_stamped = false;
    std::optional<Timestamp> deleted_at{};
  };
  using Versions = std::map<Timestamp, Version, std::greater<>>;

  struct Delete {
    Timestamp timestamp;
    bool exact;  // Covers that timestamp only.
    bool named;
    Timestamp made_at;

    [[nodiscard]] bool IsRemembered(Timestamp now) const;
    [[nodiscard]] bool CoversUnnamedPuts(Timestamp now) const;
  };
  // A family, and a qualifier unless the whole family is meant.
  using Scope = std::pair<std::string, std::optional<std::string>>;

  struct Row {
    std::map<Column, Versions> columns;
    std::multimap<Scope, Delete> deletes;
    // Columns that lost a version only because of newer ones, since the last compaction.
    std::set<Column> hiding;
  };

  [[nodiscard]] const Retention& RetentionOf(const std::string& family) const;
  [[nodiscard]] bool Survives(const Column& column, const Versions::value_type& version, int64_t newer,
                              Timestamp now) const;
  void Expire(Row& row, const Column& column) const;
  void ExpireAll();

  static const Versions::value_type* NewestOf(const Row& row, const Column& column);
  [[nodiscard]] std::optional<Timestamp> FirstDeleteCovering(const Row& row, const Column& column, Timestamp timestamp,
                                                             bool server_stamped) const;
  Timestamp Put(Row& row, const Column& column, Timestamp timestamp, Version version) const;
  Cell Accumulate(Row& row, const Change& change, Timestamp clock) const;
  void ApplyDelete(Row& row, const Change& change, Timestamp clock) const;
  void DeleteIn(Row& row, const Scope& scope, const Delete& deletion, Timestamp limit) const;
  [[nodiscard]] static std::vector<Cell> Select(const Row& row, const Selection& selection);

  Timestamp now_;
  Families families_;
  std::map<std::string, Row> rows_;
};

}  // namespace cellar::test
