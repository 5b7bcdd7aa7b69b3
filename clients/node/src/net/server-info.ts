import { hasCode } from "../errors";
import { Request, viaFields } from "../thrift/request";
import type { Address } from "./address";
import type { Connection } from "./connection";

/** What the server at the other end of a connection is and offers. */
export interface ServerInfo {
  readonly clusterId: string;
  readonly features: readonly string[];
  readonly tokenWindowMs: number;
  /** Added to `performance.now()`, it gives the server's clock. This machine's date plays no part. */
  readonly clockOffsetMs: number;
  readonly riakHttp?: Address;
}

export const HBASE_GATEWAY: ServerInfo = { clusterId: "", features: [], tokenWindowMs: 0, clockOffsetMs: 0 };

interface CellarInfoFields {
  2: Buffer;
  3: Buffer[];
  4: bigint;
  5: bigint;
  6?: number;
}

/** HBase's gateway has no logins, and so asks for none. */
export async function logIn(connection: Connection, user: string, password: string): Promise<void> {
  const request = new Request("cellarLogIn", false);
  request.arguments.binary(1, user).binary(2, password);
  try {
    await connection.send(request);
  } catch (error) {
    if (!hasCode(error, "UNSUPPORTED")) throw error;
  }
}

export async function askServer(connection: Connection, host: string): Promise<ServerInfo> {
  const decode = viaFields((fields: CellarInfoFields) => ({
    clusterId: fields[2].toString(),
    features: fields[3].map(String),
    tokenWindowMs: Number(fields[4]),
    clockOffsetMs: Number(fields[5]) - performance.now(),
    riakHttp: fields[6] === undefined ? undefined : { host, port: fields[6] },
  }));
  try {
    return await connection.send(new Request("cellarInfo", false, decode));
  } catch (error) {
    if (hasCode(error, "UNSUPPORTED")) return HBASE_GATEWAY;
    throw error;
  }
}
