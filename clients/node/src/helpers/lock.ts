// A lock is two cells of one row, which are written together:
//
//   COLUMN        "FENCE" when free, or "FENCE HOLDER RENEWALS"
//   COLUMN.lease  the same text, which the server expires when the lease is over
//
// It is held while both are there and equal. So one clock, the server's, judges every lease, and no date of a client
// matters. Each step is conditional on the first cell, which never has the same text twice and is never deleted: two
// takers cannot both win, and the fencing number cannot go back.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { Admin } from "../admin";
import {
  checkColumn,
  checkCount,
  checkFunction,
  checkOptions,
  checkRow,
  INT32_MAX,
  toBuffer,
  type Bytes,
  type Column,
} from "../arguments";
import { CellarError, hasCode } from "../errors";
import { Put } from "../mutations";
import { backoffMs } from "../net/backoff";
import type { Caller } from "../net/retries";
import type { Table } from "../table";
import { untilUncontended } from "./update";

export interface LockOptions {
  /** How long a grant lasts unless it is renewed: 30,000 by default. */
  leaseMs?: number;
}

export interface WaitOptions {
  /** How long to wait for the lock: for ever by default. */
  waitMs?: number;
}

/** One grant of a lock. */
export interface Lease {
  /** Higher than that of every earlier grant. What the lock guards should refuse a lower one than it has seen. */
  readonly fence: bigint;
  /** How much longer it is certain to last. */
  readonly remainingMs: number;
  /** Starts the lease again, even if it had run out. Fails with LOCK_LOST once it is released, or another has it. */
  renew(): Promise<void>;
  /** False if it was already released, or another has had it. */
  release(): Promise<boolean>;
}

interface State {
  text: Buffer | null;
  fence: bigint;
  holder?: string;
  renewals: number;
  isHeld: boolean;
}

const FIRST_POLL_MS = 4;
const LONGEST_POLL_MS = 250;
const RENEWALS_PER_LEASE = 3;

export class Lock {
  readonly #table: Table;
  readonly #patienceMs: number;
  readonly #row: Buffer;
  readonly #family: string;
  readonly #qualifier: Buffer;
  readonly #leaseQualifier: Buffer;
  readonly #leaseMs: number;

  /** @internal */
  constructor(table: Table, patienceMs: number, row: Bytes, column: Column, options: LockOptions) {
    const [family, qualifier] = checkColumn(column);
    this.#table = table;
    this.#patienceMs = patienceMs;
    this.#row = toBuffer(checkRow(row));
    this.#family = family;
    this.#qualifier = toBuffer(qualifier);
    this.#leaseQualifier = Buffer.concat([this.#qualifier, Buffer.from(".lease")]);
    this.#leaseMs = checkCount(checkOptions(options, ["leaseMs"]).leaseMs ?? 30_000, "leaseMs");
  }

  /** Null if another holds it. */
  async tryAcquire(): Promise<Lease | null> {
    const lease = await this.#table.asOne(async (table, caller) => {
      const state = await this.#read(table);
      if (state.isHeld) return null;
      if (!state.text) await this.#requireLastingFamily(caller);
      const [fence, holder] = [state.fence + 1n, randomUUID()];
      const endsAt = await this.#grant(table, state, `${fence} ${holder} 0`);
      return endsAt === undefined ? null : this.#leaseOf(fence, holder, endsAt);
    });
    try {
      // Retries can outlast the lease.
      if (lease?.remainingMs === 0) await lease.renew();
      return lease;
    } catch (error) {
      if (hasCode(error, "LOCK_LOST")) return null;
      throw error;
    }
  }

  /** Fails with LOCK_BUSY after `waitMs`. Waiters poll, and are served in no order. */
  async acquire(options: WaitOptions = {}): Promise<Lease> {
    const { waitMs = Infinity } = checkOptions(options, ["waitMs"]);
    const deadline = performance.now() + (waitMs === Infinity ? waitMs : checkCount(waitMs, "waitMs", 0));
    for (let attempts = 1; ; attempts++) {
      const lease = await this.tryAcquire();
      if (lease) return lease;
      const leftMs = deadline - performance.now();
      if (leftMs <= 0) throw new CellarError("LOCK_BUSY", `the lock was still held after ${waitMs} ms`);
      await sleep(Math.min(backoffMs(attempts, FIRST_POLL_MS, LONGEST_POLL_MS), leftMs));
    }
  }

  /**
   * Takes the lock, renews it while `work` runs, and releases it. If the lease cannot be kept up, `signal` is aborted,
   * and this fails with LOCK_LOST when `work` is over.
   */
  async hold<T>(work: (fence: bigint, signal: AbortSignal) => T | Promise<T>, options?: WaitOptions): Promise<T> {
    checkFunction(work, "work");
    const lease = await this.acquire(options);
    const [lost, finished] = [new AbortController(), new AbortController()];
    const isLost = (): boolean => {
      if (lease.remainingMs === 0) lost.abort(new CellarError("LOCK_LOST", "the lock's lease ran out"));
      return lost.signal.aborted;
    };
    const pause = (ms: number): Promise<boolean> => sleep(ms, true, { signal: finished.signal }).catch(() => false);
    // Apart from the renewals, since one of those may hang.
    const watch = async (): Promise<void> => {
      while (!isLost() && (await pause(lease.remainingMs)));
    };
    const keepUp = async (): Promise<void> => {
      while ((await pause(lease.remainingMs / RENEWALS_PER_LEASE)) && !isLost()) {
        await lease.renew().catch(isLost);
      }
    };
    void watch();
    void keepUp();
    try {
      lost.signal.throwIfAborted();
      const result = await work(lease.fence, lost.signal);
      if (isLost()) throw lost.signal.reason;
      return result;
    } finally {
      finished.abort();
      // The work's own outcome matters more, and an unreleased lease runs out.
      await lease.release().catch(() => undefined);
    }
  }

  #leaseOf(fence: bigint, holder: string, endsAt: number): Lease {
    // Reading first lets a step follow one whose outcome is unknown.
    const ifMine = (step: (table: Table, state: State) => Promise<boolean>): Promise<boolean> =>
      this.#table.asOne((table) =>
        untilUncontended(this.#patienceMs, async () => {
          const state = await this.#read(table);
          return state.holder === holder ? (await step(table, state)) || undefined : false;
        }),
      );
    let isOver = false;
    return {
      fence,
      get remainingMs() {
        return isOver ? 0 : Math.max(endsAt - performance.now(), 0);
      },
      renew: async () => {
        const isMine = await ifMine(async (table, state) => {
          const renewedUntil = await this.#grant(table, state, `${fence} ${holder} ${state.renewals + 1}`);
          endsAt = Math.max(endsAt, renewedUntil ?? 0);
          return renewedUntil !== undefined;
        });
        isOver ||= !isMine;
        if (!isMine) throw new CellarError("LOCK_LOST", `grant ${fence} of the lock is over`);
      },
      release: () => {
        isOver = true;
        return ifMine((table, state) => this.#replace(table, state, `${fence}`));
      },
    };
  }

  async #read(table: Table): Promise<State> {
    const qualifiers = [this.#qualifier, this.#leaseQualifier];
    const cells = await table.get(this.#row, { columns: qualifiers.map((name) => [this.#family, name]) });
    const [text, lease] = qualifiers.map(
      (name) => cells.find(({ column }) => column.qualifier.equals(name))?.column.value,
    );
    const [, fence, holder, renewals] = /^(\d+)(?: (\S+) (\d+))?$/.exec(text?.toString() ?? "0") ?? [];
    if (fence === undefined) throw new CellarError("REFUSED", "the lock's column holds something other than a lock");
    const isHeld = text !== undefined && lease !== undefined && text.equals(lease);
    return { text: text ?? null, fence: BigInt(fence), holder, renewals: Number(renewals), isHeld };
  }

  /** When the lease ends at the earliest, or nothing if the state has changed. */
  async #grant(table: Table, state: State, text: string): Promise<number | undefined> {
    // The server starts the lease later than this, though it rounds the time down to a millisecond.
    const endsAt = performance.now() + this.#leaseMs - 1;
    const lease = new Put(this.#row).add(this.#family, this.#leaseQualifier, text).expireAfter(this.#leaseMs);
    return (await this.#replace(table, state, text, lease)) ? endsAt : undefined;
  }

  // Synced whatever the table's default, or a crash could hand out a fencing number again.
  #replace(table: Table, state: State, text: string, ...more: Put[]): Promise<boolean> {
    const puts = [new Put(this.#row).add(this.#family, this.#qualifier, text), ...more];
    const column = [this.#family, this.#qualifier] as const;
    return table.checkAndMutate(this.#row, column, "==", state.text, puts, { durability: "FSYNC_WAL" });
  }

  async #requireLastingFamily(caller: Caller): Promise<void> {
    const family = (await new Admin(caller).describeTable(this.#table.name)).families[this.#family];
    if ((family?.ttlSeconds ?? INT32_MAX) !== INT32_MAX) {
      throw new CellarError("REFUSED", `family ${this.#family} has a TTL, which would reset the lock's fencing number`);
    }
  }
}
