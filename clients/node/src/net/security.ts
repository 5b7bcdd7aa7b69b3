import { BlockList, isIP, type Socket } from "node:net";
import { createSecureContext, TLSSocket, type ConnectionOptions } from "node:tls";

import { checkName, checkOptions, mistake } from "../arguments";
import { CellarError, messageOf } from "../errors";
import { formatAddress, type Address } from "./address";

export interface TlsOptions {
  /** PEM text, not a path: the authorities to trust, in place of the system's. */
  ca?: string | Buffer;
  /** The client's certificate and key, for a server that knows its user by that. */
  cert?: string | Buffer;
  key?: string | Buffer;
  passphrase?: string;
  /** The name that the server's certificate must have, if it is not the host's. */
  servername?: string;
}

export interface SecurityOptions {
  user?: string;
  password?: string;
  /** `true` trusts the system's authorities. The server's certificate and name are always checked. */
  tls?: boolean | TlsOptions;
  /** Sends the password to another machine even without TLS. */
  sendClearPassword?: boolean;
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

function isLoopback(host: string): boolean {
  return isIP(host) ? LOOPBACK.check(host, isIP(host) === 6 ? "ipv6" : "ipv4") : host.toLowerCase() === "localhost";
}

function checkFlag(value: unknown, name: string): boolean {
  if (typeof value !== "boolean") throw mistake(name, "true or false", value);
  return value;
}

function connectionOptionsOf(tls: TlsOptions): ConnectionOptions {
  const { servername, ...files } = checkOptions(tls, ["ca", "cert", "key", "passphrase", "servername"]);
  for (const name of ["ca", "cert"] as const) {
    if (files[name]?.includes("-----BEGIN") === false) throw new TypeError(`tls.${name} must be PEM text, not a path`);
  }
  return { secureContext: createSecureContext(files), servername, rejectUnauthorized: true };
}

/** How the client proves who it is, and checks who the server is. Logging it shows no secret. */
export class Security {
  readonly #login?: { user: string; password: string };
  readonly #tls?: ConnectionOptions;
  readonly #sendsClearPassword: boolean;

  constructor({ user, password, tls = false, sendClearPassword = false }: SecurityOptions) {
    if ((user ?? password) !== undefined) {
      if (typeof password !== "string") throw new TypeError("user needs a password, as a string");
      this.#login = { user: checkName(user, "user"), password };
    }
    if (tls !== false) this.#tls = connectionOptionsOf(tls === true ? {} : tls);
    this.#sendsClearPassword = checkFlag(sendClearPassword, "sendClearPassword");
  }

  get usesTls(): boolean {
    return this.#tls !== undefined;
  }

  tlsFor({ host }: Address): ConnectionOptions | undefined {
    return this.#tls && { ...this.#tls, servername: this.#tls.servername ?? (isIP(host) ? undefined : host) };
  }

  /** Throws UNTRUSTED if the password would go to another machine in the clear. */
  loginFor(address: Address): { user: string; password: string } | undefined {
    if (!this.#login || this.#tls || this.#sendsClearPassword || isLoopback(address.host)) return this.#login;
    const message = `the password would reach ${formatAddress(address)} in the clear, so it was not sent; set tls`;
    throw new CellarError("UNTRUSTED", message);
  }
}

/** What a socket's error means for the calls on it. */
export function lossOf(socket: Socket | null, error: Error): ["UNTRUSTED" | "CONNECTION_LOST", string] {
  const isUntrusted = socket instanceof TLSSocket && Boolean(socket.authorizationError);
  return [isUntrusted ? "UNTRUSTED" : "CONNECTION_LOST", messageOf(error)];
}
