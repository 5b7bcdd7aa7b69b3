import { messageOf } from "../errors";
import type { Settings } from "../settings";
import { formatAddress, parseAddress, type Address } from "./address";
import { readChildren } from "./zookeeper";

const LIST_LIFETIME_MS = 30_000;

/** A server that may be there. */
export interface Candidate {
  readonly thrift: Address;
  readonly riakHttp?: Address;
  readonly clusterId?: string;
}

function candidatesIn(node: Buffer): Candidate[] {
  try {
    const { thrift, riakHttp, clusterId } = JSON.parse(node.toString()) as Record<string, string | undefined>;
    const http = riakHttp === undefined ? undefined : parseAddress(riakHttp, "riakHttp");
    return [{ thrift: parseAddress(thrift, "thrift"), riakHttp: http, clusterId }];
  } catch {
    // A server with Thrift off, or a node that is not an announcement, must not hide the others.
    return [];
  }
}

/** The servers to try: the one that was given, or those that ZooKeeper lists. */
export class Discovery {
  #listed: Candidate[] = [];
  #freshUntil = 0;
  #zookeeper: number | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly signal: AbortSignal,
  ) {}

  /** Makes the next `candidates()` ask again. */
  doubt(): void {
    this.#freshUntil = 0;
  }

  async candidates(): Promise<Candidate[]> {
    const { source } = this.settings;
    if ("server" in source) return [{ thrift: source.server }];
    if (performance.now() < this.#freshUntil) return this.#listed;
    try {
      const path = `${source.root}/cellar/servers`;
      const listed = (await this.#read(source.zookeepers, path)).flatMap(candidatesIn);
      if (listed.length === 0) {
        throw new Error(`ZooKeeper lists no server under ${path}; start Cellar with --announce, or give host and port`);
      }
      this.#listed = listed;
    } catch (error) {
      // The servers last seen may well be running, whatever has become of ZooKeeper.
      if (this.#listed.length === 0) throw error;
    }
    this.#freshUntil = performance.now() + LIST_LIFETIME_MS;
    return this.#listed;
  }

  /** Starts with the ZooKeeper server that answered last. */
  async #read(zookeepers: Address[], path: string): Promise<Buffer[]> {
    const first = (this.#zookeeper ??= Math.floor(Math.random() * zookeepers.length));
    const failures: string[] = [];
    for (const address of [...zookeepers.slice(first), ...zookeepers.slice(0, first)]) {
      try {
        const children = await readChildren(address, path, this.settings.connectTimeout, this.signal);
        this.#zookeeper = zookeepers.indexOf(address);
        return children;
      } catch (error) {
        failures.push(`ZooKeeper at ${formatAddress(address)}: ${messageOf(error)}`);
      }
    }
    throw new Error(failures.join("; "));
  }
}
