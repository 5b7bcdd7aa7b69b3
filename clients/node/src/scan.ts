import { checkBytes, checkCount, checkFlag, checkOptions, INT32_MAX, toBuffer, type Bytes } from "./arguments";
import { hasCode, isTransient } from "./errors";
import { prefixEnd } from "./keys";
import type { Connection } from "./net/connection";
import type { Caller } from "./net/retries";
import type { Cell, ReadOptions, Row, ScanOptions } from "./rows";
import * as reads from "./thrift/reads";

const SCAN_OPTIONS = [...reads.READ_OPTIONS, "startRow", "stopRow", "prefix", "reversed", "limit", "caching"] as const;
// These remember the rows that they have seen, so a new scanner would go on differently.
const FILTER_WITH_MEMORY = /PageFilter|WHILE/;
const ROW_BYTES_MAX = 32_767;

/** A scanner stays with its connection: after a restart, HBase's gateway gives the same id to another. */
interface Opened {
  connection: Connection;
  /** Unset if the first rows are all that is needed. */
  id?: number;
  rows: Cell[][];
}

function boundOf(row: Bytes | undefined, name: string): Buffer {
  return toBuffer(row === undefined ? "" : checkBytes(row, name));
}

/** A stop row for a reversed scan: before the prefix, and with hardly any key in between. */
function justBefore(prefix: Buffer): Buffer {
  const last = prefix.at(-1);
  const stem = prefix.subarray(0, -1);
  if (!last) return stem;
  const length = Math.max(prefix.length, Math.min(prefix.length + 8, ROW_BYTES_MAX));
  return Buffer.concat([stem, Buffer.of(last - 1), Buffer.alloc(8, 0xff)], length);
}

// Latin-1 maps bytes to characters one to one.
function filterText({ filter }: ReadOptions): string {
  return boundOf(filter, "filter").toString("latin1");
}

function hasMemory(selection: ReadOptions): boolean {
  return FILTER_WITH_MEMORY.test(filterText(selection).replace(/'[^']*'/g, ""));
}

/** The filter, made never to see `row`. */
function filterWithout(row: Buffer, selection: ReadOptions): Buffer {
  const quoted = row.toString("latin1").replaceAll("'", "''");
  return Buffer.from(`RowFilter(!=, 'binary:${quoted}') AND (${filterText(selection)})`, "latin1");
}

function scanOf(options: ScanOptions): reads.Scan {
  const { startRow, stopRow, prefix, reversed = false, caching = 256 } = checkOptions(options, SCAN_OPTIONS);
  let [start, stop] = [boundOf(startRow, "startRow"), boundOf(stopRow, "stopRow")];
  if ("prefix" in options) {
    if ((startRow ?? stopRow) !== undefined) throw new TypeError("give either prefix, or startRow and stopRow");
    const first = toBuffer(checkBytes(prefix, "prefix"));
    [start, stop] = reversed ? [prefixEnd(first), justBefore(first)] : [first, prefixEnd(first)];
  }
  return {
    selection: { ...options },
    start,
    stop,
    reversed: checkFlag(reversed, "reversed"),
    caching: checkCount(caching, "caching", 1, INT32_MAX - 1),
  };
}

// The server expires a scanner that this fails to close.
async function close({ connection, id }: Omit<Opened, "rows">): Promise<void> {
  if (id !== undefined) await connection.send(reads.closeScanner(id)).catch(() => undefined);
}

/** Opens a scanner and fetches from it as one step, which is safe to repeat. */
function open(caller: Caller, table: string, scan: reads.Scan, isAll: boolean, clusterId?: string): Promise<Opened> {
  async function attempt(connection: Connection): Promise<Opened> {
    if (isAll) return { connection, rows: await connection.send(reads.getScannerResults(table, scan)) };
    const id = await connection.send(reads.openScanner(table, scan));
    try {
      return { connection, id, rows: await connection.send(reads.getScannerRows(id, scan.caching)) };
    } catch (error) {
      await close({ connection, id });
      throw error;
    }
  }
  return caller.run({ name: "scan", isWrite: false, isSlow: true, attempt }, clusterId);
}

/** The rows in order, each once. If the scanner is lost, a new one goes on after the last row. */
export async function* scanRows(caller: Caller, table: string, options: ScanOptions): AsyncGenerator<Row, void> {
  const scan = scanOf(options);
  const prefix = boundOf(options.prefix, "prefix");
  const canResume = !hasMemory(options);
  let left = options.limit === undefined ? Infinity : checkCount(options.limit, "limit", 0);
  // A start row that is not itself wanted.
  let passed = scan.reversed && prefix.length > 0 ? scan.start : undefined;
  // It must not use up a page or end a WHILE.
  if (passed?.length && !canResume) scan.selection.filter = filterWithout(passed, options);
  let clusterId: string | undefined;

  while (left > 0) {
    const caching = Math.min(scan.caching, left) + (passed ? 1 : 0);
    const start = passed ?? scan.start;
    const scanner = await open(caller, table, { ...scan, start, caching }, left <= scan.caching, clusterId);
    clusterId = scanner.connection.server.clusterId;
    try {
      for (let { rows } = scanner; ;) {
        for (const cells of rows) {
          const row = cells[0]?.row;
          if (!row || passed?.equals(row)) continue;
          if (scan.reversed && row.compare(prefix) < 0) return;
          passed = toBuffer(row);
          yield { row, cells };
          if (--left === 0) return;
        }
        if (scanner.id === undefined || rows.length < caching) return;
        try {
          rows = await scanner.connection.send(reads.getScannerRows(scanner.id, caching));
        } catch (error) {
          if (canResume && (isTransient(error) || hasCode(error, "SCANNER_LOST"))) break;
          throw error;
        }
      }
    } finally {
      await close(scanner);
    }
  }
}
