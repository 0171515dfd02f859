// Calls to addresses that tenants give. They must not become a way into the network that Lacre runs in.
import { lookup } from "node:dns";
import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";

export class NotAllowed extends Error {
  constructor() {
    super("The address is not public, and not in LACRE_OUTBOUND_ALLOW.");
  }
}

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

/** `allowed` are CIDRs. */
export function mayReach(address: string, allowed: string[]): boolean {
  const ip = ipaddr.process(address);
  const isIn = (range: [ipaddr.IPv4 | ipaddr.IPv6, number]): boolean =>
    range[0].kind() === ip.kind() && ip.match(range);
  const isPublic = ip.range() === "unicast" && (ip.kind() === "ipv4" || isIn(GLOBAL_IPV6));
  return isPublic || allowed.some((cidr) => isIn(ipaddr.parseCIDR(cidr)));
}

/** False only for an address that is written out. A name is judged when it is resolved. */
export function mayCall({ hostname }: URL, allowed: string[]): boolean {
  const address = hostname.replace(/^\[|\]$/g, "");
  return !isIP(address) || mayReach(address, allowed);
}

/** The addresses that are checked are the very ones connected to, so a name cannot change its answer in between. */
const guardedLookup =
  (allowed: string[]): LookupFunction =>
  (hostname, options, done) =>
    lookup(hostname, { ...options, all: true }, (error, found) => {
      const reachable = error ? [] : found.filter(({ address }) => mayReach(address, allowed));
      const [first] = reachable;
      if (!first) done(error ?? new NotAllowed(), []);
      else done(null, options.all ? reachable : first.address, first.family);
    });

export interface Call {
  headers: Record<string, string>;
  body: string;
  signal: AbortSignal;
}

/** Returns the status, and reads no more. A redirect is a status like any other, and is never followed. */
export async function post(url: URL, { headers, body, signal }: Call, allowed: string[]): Promise<number> {
  if (!mayCall(url, allowed)) throw new NotAllowed();
  const { request } = url.protocol === "https:" ? https : http;
  const sent = request(url, { method: "POST", headers, signal, agent: false, lookup: guardedLookup(allowed) });
  const [response] = (await once(sent.on("error", () => undefined).end(body), "response")) as [IncomingMessage];
  response.destroy();
  return response.statusCode ?? 0;
}
