// Requests to the node that served the page.

/** @import { Query } from './replies.js' */

// Made of parts, because fetch refuses a URL with a password in it.
const root = location.origin + location.pathname.replace(/[^/]*$/, '');

// The page shows what this node knows, with or without a quorum, and says which it is.
const headers = { Accept: 'application/json', 'X-Eureka-Consistency': 'local', 'DiscoveryIdentity-Name': 'dashboard' };

/** A node answers within 2.5 s. */
const patience = 6000;

/** A reply that is not a success. */
export class Refusal extends Error {
  /** @param {number} status @param {string} text */
  constructor(status, text) {
    super(text.trim().slice(0, 300) || `status ${status}`);
    this.status = status;
  }
}

/** @param {string} path @param {Query} query */
export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/** @param {string} method @param {string} path @param {AbortSignal} signal */
export async function send(method, path, signal = AbortSignal.timeout(patience)) {
  const reply = await fetch(root + path, { method, headers, signal, cache: 'no-store' });
  if (!reply.ok) throw new Refusal(reply.status, reply.headers.get('X-Eureka-Error') ?? await reply.text());
  return reply;
}

/** @template T @param {string} path below /v1/ @param {Query} [query] @returns {Promise<T>} */
export async function get(path, query) {
  return (await send('GET', withQuery(`v1/${path}`, query))).json();
}

/** For a catch: makes a 404 undefined. @param {unknown} error */
export function unlessMissing(error) {
  if (error instanceof Refusal && error.status === 404) return undefined;
  throw error;
}

/** Calls changed whenever the registry may have changed, until the stream ends. @param {() => void} changed @param {AbortSignal} signal */
export async function watch(changed, signal) {
  const reader = (await send('GET', 'v1/watch?brief', signal)).body?.getReader();
  while (reader && !(await reader.read()).done) changed();
}
