import { checkChoice, checkCount, checkList, checkName, checkOptions, mistake } from "./arguments";
import { checkPort, parseAddress, type Address } from "./net/address";
import { Security, type SecurityOptions } from "./net/security";
import type { Transport } from "./thrift/splitter";

export interface ClientOptions extends SecurityOptions {
  /** The Thrift address of one server: 127.0.0.1 and 9090 by default. */
  host?: string;
  port?: number;
  /** In place of `host` and `port`: where servers started with `--announce` are listed. */
  zookeeperHosts?: readonly string[];
  /** `/hbase` by default. */
  zookeeperRoot?: string;
  /** Milliseconds that each attempt waits for its reply: 30,000 by default. */
  rpcTimeout?: number;
  /** Attempts after a call's first: 10 by default. It may be `Infinity`. */
  maxRetries?: number;
  /** The most connections: 4 by default. */
  poolSize?: number;
  /** By default the client finds out. */
  transport?: "buffered" | "framed";
  /** The `host:port` for the data types, if it is not the one that the server reports. */
  riakHttp?: string;
}

export interface Settings {
  readonly source: { server: Address } | { zookeepers: Address[]; root: string };
  readonly rpcTimeout: number;
  /** For reaching one address, so that a silent one leaves time for the others. */
  readonly connectTimeout: number;
  readonly maxRetries: number;
  readonly poolSize: number;
  readonly transports: readonly Transport[];
  readonly riakHttp?: Address;
  readonly security: Security;
}

const CONNECT_TIMEOUT_MS_MAX = 5000;
const KNOWN = [
  "host",
  "port",
  "zookeeperHosts",
  "zookeeperRoot",
  "rpcTimeout",
  "maxRetries",
  "poolSize",
  "transport",
  "riakHttp",
  "user",
  "password",
  "tls",
  "sendClearPassword",
] as const;

function sourceOf({ host, port, zookeeperHosts, zookeeperRoot }: ClientOptions): Settings["source"] {
  if (zookeeperHosts === undefined) {
    if (zookeeperRoot !== undefined) throw new TypeError("zookeeperRoot needs zookeeperHosts");
    return { server: { host: checkName(host ?? "127.0.0.1", "host"), port: checkPort(port ?? 9090, "port") } };
  }
  if ((host ?? port) !== undefined) throw new TypeError("give either zookeeperHosts, or host and port");
  if (checkList(zookeeperHosts, "zookeeperHosts").length === 0) throw new RangeError("zookeeperHosts is empty");
  const root = checkName(zookeeperRoot ?? "/hbase", "zookeeperRoot");
  if (!root.startsWith("/")) throw mistake("zookeeperRoot", "a path that starts with /", root);
  return {
    zookeepers: zookeeperHosts.map((text) => parseAddress(text, "each of zookeeperHosts", 2181)),
    root: root.replace(/\/$/, ""),
  };
}

export function settingsOf(options: ClientOptions): Settings {
  const { rpcTimeout = 30_000, maxRetries = 10, poolSize = 4, transport, riakHttp } = checkOptions(options, KNOWN);
  return {
    source: sourceOf(options),
    rpcTimeout: checkCount(rpcTimeout, "rpcTimeout"),
    connectTimeout: Math.min(rpcTimeout, CONNECT_TIMEOUT_MS_MAX),
    maxRetries: maxRetries === Infinity ? maxRetries : checkCount(maxRetries, "maxRetries", 0),
    poolSize: checkCount(poolSize, "poolSize"),
    // In this order, because a framed gateway hangs up at once on an unframed call, but a buffered one just waits.
    transports:
      transport === undefined
        ? ["buffered", "framed"]
        : [checkChoice<Transport>(transport, "transport", { buffered: "buffered", framed: "framed" })],
    riakHttp: riakHttp === undefined ? undefined : parseAddress(riakHttp, "riakHttp"),
    security: new Security(options),
  };
}
