import { setTimeout as sleep } from "node:timers/promises";

import {
  checkBytes,
  checkColumn,
  checkFunction,
  checkOptions,
  checkRow,
  toBuffer,
  type Bytes,
  type Column,
} from "../arguments";
import { CellarError } from "../errors";
import { Delete, Put } from "../mutations";
import { backoffMs } from "../net/backoff";
import type { DurabilityOption } from "../rows";
import type { Table } from "../table";

export type Change = (current: Buffer | null) => Bytes | null | Promise<Bytes | null>;

const FIRST_PAUSE_MS = 2;
const LONGEST_PAUSE_MS = 100;

/** Repeats a read and a conditional write until it gives something, which it does unless another writer got in. */
export async function untilUncontended<T>(patienceMs: number, attempt: () => Promise<T | undefined>): Promise<T> {
  const deadline = performance.now() + patienceMs;
  for (let attempts = 1; ; attempts++) {
    const result = await attempt();
    if (result !== undefined) return result;
    if (attempts > 1 && performance.now() >= deadline) {
      throw new CellarError("CONFLICT", `other writers got in first ${attempts} times, so nothing was written`);
    }
    await sleep(backoffMs(attempts, FIRST_PAUSE_MS, LONGEST_PAUSE_MS));
  }
}

/** One client's compare-and-set loops. Those on one cell take turns, as all but one would lose a race. */
export class Updates {
  readonly #lastInLine = new Map<string, Promise<unknown>>();

  constructor(private readonly patienceMs: number) {}

  async run(
    table: Table,
    givenRow: Bytes,
    given: Column,
    change: Change,
    options: DurabilityOption,
  ): Promise<Buffer | null> {
    const [family, givenQualifier] = checkColumn(given);
    const [row, qualifier] = [toBuffer(checkRow(givenRow)), toBuffer(givenQualifier)];
    checkFunction(change, "change");
    checkOptions(options, ["durability"]);

    async function attempt(): Promise<Buffer | null | undefined> {
      const current = await table.getValue(row, [family, qualifier]);
      const result = await change(current && toBuffer(current));
      const next = result === null ? null : toBuffer(checkBytes(result, "what change returns, unless it is null,"));
      if (next && current ? next.equals(current) : next === current) return next;
      const mutation = next ? new Put(row).add(family, qualifier, next) : new Delete(row).add(family, qualifier);
      return (await table.checkAndMutate(row, [family, qualifier], "==", current, [mutation], options))
        ? next
        : undefined;
    }

    const cell = [table.name, family, row.toString("hex"), qualifier.toString("hex")].join(" ");
    const start = (): Promise<Buffer | null> => untilUncontended(this.patienceMs, attempt);
    const mine = this.#lastInLine.get(cell)?.then(start, start) ?? start();
    this.#lastInLine.set(cell, mine);
    try {
      return await mine;
    } finally {
      if (this.#lastInLine.get(cell) === mine) this.#lastInLine.delete(cell);
    }
  }
}
