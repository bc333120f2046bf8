// Decides when the page is fetched again. A hidden tab asks for nothing, and holds no connection.

import { get, unlessMissing, watch } from './api.js';

/** @import { Facts } from './replies.js' */

/** The watch tells of the registry. Members and leases change without it. */
const pollInterval = 2000;
/** Under churn a page that changed faster than this could not be read. */
const leastInterval = 500;

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Runs a task again and again while the tab is seen. @param {number} pause @param {() => Promise<unknown>} task */
async function repeat(pause, task) {
  for (;;) {
    while (document.hidden) await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }));
    await task();
    await sleep(pause);
  }
}

/** Calls refresh at once, soon after each change to the registry, and every few seconds. @param {() => Promise<void>} refresh */
export function keepFresh(refresh) {
  let wake = () => {};
  repeat(0, async () => {
    const due = new Promise((resolve) => {
      wake = () => resolve(undefined);
      setTimeout(resolve, pollInterval);
    });
    await refresh();
    await Promise.all([due, sleep(leastInterval)]);
  });

  let stream = new AbortController();
  document.addEventListener('visibilitychange', () => document.hidden && stream.abort());
  repeat(pollInterval, () => {
    stream = new AbortController();
    return watch(() => wake(), stream.signal).catch(() => {}); // The refresh reports a node that is away.
  });
}

/**
 * Keeps facts that may be slow to come, as when the leader must be asked, each at its own pace.
 * @param {() => void} changed
 */
export function followFacts(changed) {
  /** @type {Omit<Facts, 'node'>} */
  const facts = {};
  /** @param {keyof typeof facts} name @param {string} path @param {number} pause */
  const follow = (name, path, pause) => repeat(pause, async () => {
    let off = false;
    try {
      off = !(facts[name] = await get(path).catch(unlessMissing));
    } catch {
      if (name !== 'samples') facts[name] = undefined;
    }
    changed();
    if (off) await sleep(5 * 60_000);
  });
  follow('samples', 'dashboard/charts', pollInterval);
  follow('expiry', 'expiry', pollInterval);
  follow('bridge', 'bridge', 5000);
  follow('regions', 'regions', 5000);
  return facts;
}
