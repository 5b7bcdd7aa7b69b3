#pragma once

#include <absl/functional/function_ref.h>

#include "base/thread_pool.h"
#include "engine/embedded/effort.h"
#include "engine/engine.h"

namespace cellar::embedded {

// Calls `work` until it returns instead of pausing: once right here, and then on the pool. Each turn there joins the
// back of the queue, so long calls share the threads. A read names its sink, and stops when that is abandoned.
inline Task<> TakeTurns(ThreadPool& pool, absl::FunctionRef<void(Effort&)> work, const RowSink* sink = nullptr) {
  bool finished = false;
  const auto take_turn = [&](Effort::Kind kind) {
    Effort effort(kind);
    try {
      work(effort);
      finished = true;
    } catch (const Pause&) {
      finished = false;
    }
  };
  take_turn(Effort::Kind::kQuick);
  while (!finished) {
    co_await pool.Run([&take_turn] { take_turn(Effort::Kind::kBlocking); });
    if (!finished && sink) RequireWanted(*sink);
  }
}

}  // namespace cellar::embedded
