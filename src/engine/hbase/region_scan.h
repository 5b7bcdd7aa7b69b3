#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/hbase/cluster.h"
#include "hbase_rpc.pb.h"

namespace cellar::hbase {

// A scan of ranges of rows, from region to region, page by page. It resumes after whatever interrupts it, with no gap
// or repeat. Only the loop's thread may use or destroy it.
class RegionScan {
 public:
  struct Page {
    // Whole rows, or part of a row that is too large to hold. It may be empty.
    Cells cells{};
    // If not, the next page may go on with the last row.
    bool ends_row = true;
    bool ends_scan = false;
  };

  // `scan` has the selection and the direction. The ranges are sorted and apart. With `whole_row_bytes_max`, rows never
  // come in parts, and a larger one is refused.
  RegionScan(Cluster& cluster, TablePointer table, pb::Scan scan, std::vector<KeyRange> ranges,
             std::optional<size_t> whole_row_bytes_max = {});
  RegionScan(const RegionScan&) = delete;
  RegionScan& operator=(const RegionScan&) = delete;
  ~RegionScan() { CloseScanner(); }

  // Asks for this many rows, and with `are_last` probably for no more. If part of a row has been returned and the rest
  // is lost, it fails: the row could have changed.
  Task<Page> Next(int64_t rows, bool are_last, Deadline deadline);

  // The start of a row that is not yet whole.
  [[nodiscard]] size_t held_bytes() const { return held_.size(); }
  // Lets go of all that has been read from this row on, to read it again. No part of it may have been used.
  void RewindTo(const std::optional<std::string>& row);

 private:
  struct OpenScanner {
    LocationPointer location;
    uint64_t id;
    uint64_t sequence = 0;
  };

  Task<Page> Attempt(int64_t rows, bool are_last, Deadline deadline);
  void WriteBounds(pb::Scan& scan) const;
  Page PageOf(Cells cells, bool may_end_in_piece);
  void PassRow(std::string_view row);
  void PassRegion(const Region& region);
  void NextRangeIfDone();
  void CloseScanner();

  Cluster& cluster_;
  TablePointer table_;
  pb::Scan scan_;
  // In the scan's order.
  std::vector<KeyRange> ranges_;
  std::optional<size_t> whole_row_bytes_max_;

  size_t ranges_done_ = 0;
  // What has not been returned of the current range.
  KeyRange left_;
  std::optional<OpenScanner> scanner_;
  std::string held_;
  // The row of which a part has been returned.
  std::optional<std::string> cut_row_;
};

}  // namespace cellar::hbase
