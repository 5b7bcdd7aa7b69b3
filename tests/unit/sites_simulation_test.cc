// CELLAR_SITES_SEED picks the first seed, and CELLAR_SITES_RUNS how many each plot has. A lone run is narrated.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>

#include "support/setting.h"
#include "support/simulation.h"

namespace cellar::test {
namespace {

constexpr std::array kPlotNames{"NothingElse", "SharedStores", "LateJoiners", "LongAbsences",
                                "Retirements", "Copies",       "Rollbacks"};

class SitesSimulation : public testing::TestWithParam<size_t> {
 protected:
  static Plot plot() { return static_cast<Plot>(GetParam()); }
};

TEST_P(SitesSimulation, EveryHistoryEndsInTheModelsValues) {
  constexpr int kFaultsMax = 10;
  const uint64_t first = Setting("CELLAR_SITES_SEED", 0);
  const uint64_t runs = Setting("CELLAR_SITES_RUNS", 320);
  size_t keys = 0;
  size_t exact_keys = 0;
  int faults = 0;
  for (uint64_t seed = first; seed < first + runs && faults < kFaultsMax; ++seed) {
    const Ending ending = Simulate(plot(), seed, runs == 1);
    keys += ending.keys;
    exact_keys += ending.exact_keys;
    if (ending.fault.empty()) continue;
    ++faults;
    ADD_FAILURE() << fmt::format(
        "{}; replay it with CELLAR_SITES_SEED={} CELLAR_SITES_RUNS=1 and --gtest_filter='*Values/{}'", ending.fault,
        seed, kPlotNames.at(GetParam()));
  }
  RecordProperty("exact_keys", fmt::format("{} of {}", exact_keys, keys));
  EXPECT_TRUE(runs < 100 || exact_keys * 10 > keys * 8) << exact_keys << " of " << keys << " keys met the model";
}

TEST_P(SitesSimulation, ASeedAlwaysGivesTheSameHistory) {
  const uint64_t trace = Simulate(plot(), 1).trace;
  EXPECT_NE(Simulate(plot(), 2).trace, trace);
  EXPECT_EQ(Simulate(plot(), 1).trace, trace);
}

INSTANTIATE_TEST_SUITE_P(Plots, SitesSimulation, testing::Range<size_t>(0, kPlotNames.size()),
                         [](const auto& plot) { return kPlotNames.at(plot.param); });

}  // namespace
}  // namespace cellar::test
