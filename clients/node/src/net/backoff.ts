const FIRST_MS = 25;
const LONGEST_MS = 1000;

/** The pause after `failures` failures in a row. It doubles, and its jitter keeps clients that failed together apart. */
export function backoffMs(failures: number, firstMs = FIRST_MS, longestMs = LONGEST_MS): number {
  return Math.min(firstMs * 2 ** (failures - 1), longestMs) * (0.5 + Math.random() / 2);
}
