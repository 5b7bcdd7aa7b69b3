#include "engine/hbase/attempts.h"

#include <absl/random/random.h>

#include <algorithm>

namespace cellar::hbase {

Task<> Attempts::BackOff(Setback setback) {
  constexpr int kUnexplainedMax = 4;
  constexpr int kDoublingsMax = 7;
  constexpr std::chrono::milliseconds kFirstPause(4);
  setbacks.Add();
  if (setback.kind() == Setback::Kind::kUnexplained && ++unexplained_ == kUnexplainedMax) {
    throw setback.Causing(Code::kUnavailable, "HBase failed");
  }
  thread_local absl::InsecureBitGen random;
  const Clock::duration longest = kFirstPause * (1 << std::min(failures_++, kDoublingsMax));
  const Deadline next = Clock::now() + Clock::duration(absl::Uniform(random, longest.count() / 2, longest.count()));
  if (next >= deadline_) throw setback.Causing(Code::kUnavailable, "HBase was not available in time");
  co_await loop_.SleepUntil(next);
}

}  // namespace cellar::hbase
