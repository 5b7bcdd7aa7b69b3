// Preloaded into a server, this moves its wall clock by the milliseconds that the file CELLAR_TEST_CLOCK holds as a
// native 64-bit number. libfaketime would do, but it deadlocks with jemalloc.
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const volatile int64_t* shift_ms;

__attribute__((constructor)) static void MapShift(void) {
  const int file = open(getenv("CELLAR_TEST_CLOCK"), O_RDONLY);
  shift_ms = mmap(NULL, sizeof(*shift_ms), PROT_READ, MAP_SHARED, file, 0);
  close(file);
}

int clock_gettime(clockid_t clock, struct timespec* time) {
  const int result = (int)syscall(SYS_clock_gettime, clock, time);
  if (result == 0 && clock == CLOCK_REALTIME && shift_ms) {
    const int64_t us = (time->tv_sec * 1000000) + (time->tv_nsec / 1000) + (*shift_ms * 1000);
    *time = (struct timespec){us / 1000000, us % 1000000 * 1000};
  }
  return result;
}
