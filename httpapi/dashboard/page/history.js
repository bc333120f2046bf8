// What happened to instances, when, why and by whom.

import { get } from './api.js';
import { h } from './dom.js';
import { clock } from './format.js';
import { choices, empty, filter, heading, link, moment, muted, pill, route, rowsPerPage, table } from './widgets.js';

/** @import { EventList, HistoryEvent, View } from './replies.js' */

/** @type {Record<string, [string, string]>} each kind's tone and name */
const kinds = {
  registered: ['good', 'Registered'], cancelled: ['plain', 'Deregistered'], expired: ['bad', 'Expired'],
  overridden: ['warn', 'Overridden'], 'override-deleted': ['info', 'Override removed'], 'metadata-changed': ['info', 'Metadata set'],
};

/** @param {HistoryEvent} event */
const kindPill = (event) => pill(...kinds[event.kind] ?? ['plain', event.kind]);

/** @param {HistoryEvent} event */
function explanation({ kind, status, detail }) {
  if (kind === 'registered') return `as ${status}${detail ? `, ${detail}` : ''}`;
  return kind.startsWith('overrid') ? `now ${status}` : detail;
}

/** @param {HistoryEvent} event */
export function actor({ kind, by: { user, address, agent, via } }) {
  return [[user, address].filter(Boolean).join(' at ') || muted(kind === 'expired' ? 'the leader' : via), agent && muted(` (${agent})`)];
}

/** @param {HistoryEvent[]} events @param {'both' | 'id' | 'none'} names what the page does not already say */
export function eventTable(events, names) {
  return table(events, (e) => String(e.revision), [
    ['Time', 'fit', (e) => moment(Date.parse(e.time), clock)],
    ['Event', 'fit', kindPill],
    names !== 'none' && ['Instance', 'name', ({ app, id }) => link('instance', { app, id }, id)],
    names === 'both' && ['Application', 'text', ({ app }) => h('span.quiet', {}, link('instances', { app }, app))],
    ['Detail', 'text', explanation],
    ['By', 'text', actor],
  ]);
}

/** Events for a narrow card. @param {HistoryEvent[]} events */
export function eventDigest(events) {
  return h('ul.digest', {}, events.map((e) => h('li', { 'data-key': e.revision },
    link('instance', { app: e.app, id: e.id }, e.id), kindPill(e),
    h('small', {}, moment(Date.parse(e.time)), ', ', e.detail ?? ['by ', actor(e)]))));
}

/** Says where the history ends, so that its silence is not taken for calm. @param {EventList} list */
export function forgotten({ keptSince, events }) {
  if (keptSince) return h('footer', {}, muted('Events before ', moment(Date.parse(keptSince), clock), ' are no longer kept.'));
  return events.length === 0 && empty('No such event.');
}

/** @type {View} */
export async function history(query) {
  /** @type {EventList} */
  const list = await get('events', { ...query, limit: rowsPerPage });
  const title = query.app || query.id ? `History of ${query.id ?? query.app}` : 'History';
  /** @type {[string, string][]} */
  const byKind = Object.entries(kinds).map(([kind, [, name]]) => [kind, name]);
  return () => ({
    title,
    body: [
      heading(title),
      h('section.card', {},
        h('header', {}, choices('history', query, 'kind', [['', 'All'], ...byKind]), filter(query, 'Filter by name, id or who')),
        list.events.length > 0 && eventTable(list.events, 'both'),
        forgotten(list),
        (list.more || query.before) && h('footer', {},
          muted(),
          query.before && h('a.button', { href: route('history', { ...query, before: 0 }), 'data-key': 'newest' }, 'Newest'),
          list.more && h('a.button', { href: route('history', { ...query, before: list.events.at(-1)?.revision }), 'data-key': 'older' }, 'Older'))),
    ],
  });
}
