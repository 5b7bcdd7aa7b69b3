#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "loadgen/random.h"

namespace cellar::bench {

// Chooses among `count` keys: uniformly, or with YCSB's zipfian skew, by the method of Gray and others (1994).
class KeyChooser {
 public:
  KeyChooser(uint64_t count, bool is_zipfian) : count_(count), is_zipfian_(is_zipfian) {
    if (!is_zipfian) return;
    for (uint64_t rank = 1; rank <= count; ++rank) total_weight_ += std::pow(static_cast<double>(rank), -kSkew);
    eta_ = (1 - std::pow(2 / static_cast<double>(count), 1 - kSkew)) / (1 - kWeightOfTwo / total_weight_);
  }

  // Zero is the most popular.
  uint64_t Rank(Random& random) const {
    if (!is_zipfian_) return random.Below(count_);
    const double fraction = random.Fraction();
    if (fraction * total_weight_ < kWeightOfTwo) return fraction * total_weight_ < 1 ? 0 : 1;
    const double share = std::pow(eta_ * fraction - eta_ + 1, 1 / (1 - kSkew));
    return std::min(static_cast<uint64_t>(static_cast<double>(count_) * share), count_ - 1);
  }

  // The popular keys are scattered over the table, by a prime that is larger than any count.
  uint64_t Key(Random& random) const { return Rank(random) * 2'654'435'761 % count_; }

 private:
  static constexpr double kSkew = 0.99;
  static inline const double kWeightOfTwo = 1 + std::pow(2, -kSkew);

  uint64_t count_;
  bool is_zipfian_;
  double total_weight_ = 0;
  double eta_ = 0;
};

}  // namespace cellar::bench
