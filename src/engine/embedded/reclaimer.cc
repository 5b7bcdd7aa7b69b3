#include "engine/embedded/reclaimer.h"

#include "base/error.h"
#include "engine/embedded/page.h"
#include "engine/embedded/retention.h"
#include "engine/embedded/token_records.h"

namespace cellar::embedded {
namespace {

class PageFilter final : public rocksdb::CompactionFilter {
 public:
  explicit PageFilter(ReclaimPlan plan) : plan_(std::move(plan)) {
    for (const auto& [name, table] : plan_.catalog->tables) {
      for (const SpaceId id : {table->cell_space, table->marker_space}) spaces_[id] = {table.get(), id, plan_.now};
    }
    for (const View& view : plan_.views) {
      const auto space = spaces_.find(view.table->cell_space);
      if (space == spaces_.end()) continue;
      space->second.now = std::min(space->second.now, view.now);
      space->second.frozen |= view.table->families != space->second.table->families;
    }
  }

  [[nodiscard]] const char* Name() const override { return "CellarPageFilter"; }

  Decision FilterV2(int /*level*/, const rocksdb::Slice& key, ValueType /*type*/, const rocksdb::Slice& page,
                    std::string* new_page, std::string* /*skip_until*/) const override {
    try {
      if (TokenRecords::IsRecordKey(key.ToStringView())) return DecideOnToken(key.ToStringView(), page.ToStringView());
      if (!PageKeyView::IsPageKey(key.ToStringView())) return Decision::kKeep;
      return Decide(PageKeyView(key.ToStringView()), page.ToStringView(), *new_page);
    } catch (const Error&) {
      return Decision::kKeep;  // What cannot be understood is left for a read to report.
    }
  }

 private:
  struct Space {
    const Table* table = nullptr;
    SpaceId id = 0;
    Timestamp now = 0;    // The oldest open view's.
    bool frozen = false;  // A view still reads by other family settings.
  };

  Decision DecideOnToken(std::string_view key, std::string_view record) const {
    return TokenRecords::IsDead(key, record, plan_.forgotten_tokens, plan_.now) ? Decision::kRemove : Decision::kKeep;
  }

  Decision Decide(const PageKeyView& key, std::string_view page, std::string& new_page) const {
    const auto space = spaces_.find(key.space());
    if (space == spaces_.end()) return key.space() < plan_.catalog->next_space ? Decision::kRemove : Decision::kKeep;
    if (space->second.frozen) return Decision::kKeep;
    const bool some_died = CollectSurvivors(space->second, page);
    if (survivors_.empty()) {
      if (!HasEarlierPages(page)) return Decision::kRemove;
      plan_.on_bare_tail(key.space(), key.row());
    }
    if (!some_died) return Decision::kKeep;
    new_page = EncodePage(survivors_, HasEarlierPages(page));
    return Decision::kChangeValue;
  }

  bool CollectSurvivors(const Space& space, std::string_view page) const {
    survivors_.clear();
    bool some_died = false;
    int64_t lasting_versions = 0;
    for (PageReader reader(page); reader.cell(); reader.Advance()) {
      const StoredCell& cell = *reader.cell();
      if (survivors_.empty() || !cell.SameColumn(survivors_.back())) lasting_versions = 0;
      if (IsDead(space, cell, lasting_versions)) {
        some_died = true;
        continue;
      }
      survivors_.push_back(cell);
      // A version that may expire first is no reason to drop an older one.
      if (cell.ttl_ms == kNoTtl && !cell.is_deleted()) ++lasting_versions;
    }
    return some_died;
  }

  static bool IsDead(const Space& space, const StoredCell& cell, int64_t newer_versions) {
    std::optional<Retention> retention = space.table->RetentionIn(space.id, cell.family);
    if (!retention) return cell.family < space.table->next_family_id;
    // Versions hidden by lowering the cap go only by a call, so that raising it again has one outcome.
    retention->max_versions = kForever;
    return Judge(*retention, cell, newer_versions, space.now) != Fate::kRetained;
  }

  ReclaimPlan plan_;
  std::map<SpaceId, Space> spaces_;
  mutable std::vector<StoredCell> survivors_;
};

class Reclaimer final : public rocksdb::CompactionFilterFactory {
 public:
  explicit Reclaimer(std::function<ReclaimPlan()> plan) : plan_(std::move(plan)) {}

  [[nodiscard]] const char* Name() const override { return "CellarReclaimer"; }

  std::unique_ptr<rocksdb::CompactionFilter> CreateCompactionFilter(
      const rocksdb::CompactionFilter::Context& /*context*/) override {
    ReclaimPlan plan = plan_();
    return plan.catalog ? std::make_unique<PageFilter>(std::move(plan)) : nullptr;
  }

 private:
  std::function<ReclaimPlan()> plan_;
};

}  // namespace

std::shared_ptr<rocksdb::CompactionFilterFactory> MakeReclaimer(std::function<ReclaimPlan()> plan) {
  return std::make_shared<Reclaimer>(std::move(plan));
}

}  // namespace cellar::embedded
