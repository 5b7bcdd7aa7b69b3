import { checkCount, checkText, mistake } from "../arguments";

export interface Address {
  readonly host: string;
  readonly port: number;
}

export function checkPort(port: unknown, name: string): number {
  return checkCount(port, name, 1, 65_535);
}

/** From `host:port`, where an IPv6 host is in brackets. */
export function parseAddress(text: unknown, name: string, defaultPort?: number): Address {
  const [, bracketed, plain, port] = /^(?:\[([^\]]+)\]|([^\s:,/]+))(?::(\d+))?$/.exec(checkText(text, name)) ?? [];
  const host = bracketed ?? plain;
  if (host === undefined || (port ?? defaultPort) === undefined) throw mistake(name, '"host:port"', text);
  return { host, port: checkPort(Number(port ?? defaultPort), `the port of ${name}`) };
}

export function formatAddress({ host, port }: Address): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}
