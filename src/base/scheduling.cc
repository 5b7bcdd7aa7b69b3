#include "base/scheduling.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace cellar {
namespace {

// The kernel's sched_attr. Its own header clashes with the C library's.
struct Attributes {
  uint32_t size = sizeof(Attributes);
  uint32_t policy = SCHED_OTHER;
  uint64_t flags = 0;
  int32_t nice = 0;
  uint32_t priority = 0;
  uint64_t slice_ns = 0;
  uint64_t deadline_ns = 0;
  uint64_t period_ns = 0;
};

// If the kernel refuses, the thread does the same work, only later.
void Request(Attributes attributes) { ::syscall(SYS_sched_setattr, 0, &attributes, 0); }

}  // namespace

size_t UsableCores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void RunThisThreadPromptly() {
  // Anybody may have the shortest time slice, which since Linux 6.12 mostly goes first.
  Request({.nice = ::getpriority(PRIO_PROCESS, 0), .slice_ns = 100'000});
  // The lowest real-time priority always does, but needs RLIMIT_RTPRIO.
  Request({.policy = SCHED_FIFO, .priority = 1});
}

}  // namespace cellar
