// The pieces that views share.

import { withQuery } from './api.js';
import { h, svg } from './dom.js';
import { ago, clock, number } from './format.js';

/** @import { Child, Counts, Query, Status } from './replies.js' */

/** @type {[Status, string][]} */
export const statuses = [['UP', 'up'], ['STARTING', 'starting'], ['OUT_OF_SERVICE', 'out of service'], ['DOWN', 'down'], ['UNKNOWN', 'unknown']];

/** @type {Record<Status, string>} */
export const tones = { UP: 'good', STARTING: 'info', OUT_OF_SERVICE: 'warn', DOWN: 'bad', UNKNOWN: 'plain' };

export const rowsPerPage = 50;

/** @param {Counts} counts */
export const total = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);

/** @param {string} view @param {Query} [query] */
export const route = (view, query) => withQuery(`#/${view}`, query);

/** @param {string} view @param {Query} query @param {Child[]} text */
export const link = (view, query, ...text) => h('a', { href: route(view, query) }, text);

/** @param {string} tone @param {string} text */
export const pill = (tone, text) => h(`span.pill.${tone}`, {}, text);

/** @param {Status} status */
export const statusPill = (status) => pill(tones[status], status.replaceAll('_', ' '));

/** @param {Child[]} text */
export const muted = (...text) => h('span.muted', {}, text);

/** @param {Child[]} text */
export const empty = (...text) => h('p.empty', {}, text);

/** @param {number} time @param {(time: number) => string} format */
export function moment(time, format = ago) {
  const exact = new Date(time).toISOString();
  return h('time', { datetime: exact, title: `${format === ago ? clock(time) : ago(time)} · ${exact}` }, format(time));
}

/** @param {string} title @param {Child} aside @param {Child[]} body */
export const card = (title, aside, ...body) => h('section.card', { 'data-key': title }, h('header', {}, h('h2', {}, title), aside), body);

/** @param {Child} title @param {Child[]} beside */
export const heading = (title, ...beside) => h('div.heading', {}, h('h1', {}, title), beside);

/** Terms and their values, without those that have none. @param {[string, Child][]} pairs */
export const definitions = (pairs) => h('dl', {}, pairs.map(([term, value]) => value && [h('dt', {}, term), h('dd', {}, value)]));

/**
 * A table whose columns are each a heading, a class for its cells, and how to fill one.
 * @template T
 * @param {T[]} rows @param {(row: T) => string} key @param {([string, string, (row: T) => Child] | false)[]} someColumns
 */
export function table(rows, key, someColumns) {
  const columns = someColumns.filter((column) => column !== false);
  return h('table', {},
    h('thead', {}, h('tr', {}, columns.map(([title, kind]) => h(`th.${kind}`, { scope: 'col' }, title)))),
    h('tbody', {}, rows.map((row) => h('tr', { 'data-key': key(row) }, columns.map(([, kind, cell]) => h(`td.${kind}`, {}, cell(row)))))));
}

/** Shares of a whole, side by side. @param {[string, number][]} shares each a tone and a fraction */
export function bar(shares) {
  let start = 0;
  return svg('svg', { class: 'bar', 'aria-hidden': 'true' }, shares.map(([tone, share]) => {
    start += share;
    return svg('rect', { class: tone, x: `${(start - share) * 100}%`, width: `${share * 100}%`, height: '100%' });
  }));
}

/** One instance that is down among a thousand still shows. @param {Counts} counts */
export function statusBar(counts) {
  const weights = statuses.map(([status]) => counts[status] && Math.max(counts[status], total(counts) / 25));
  const sum = weights.reduce((a, b) => a + b, 0) || 1;
  return bar(statuses.map(([status], i) => [tones[status], weights[i] / sum]));
}

/**
 * Links that each set one parameter of a view.
 * @param {string} view @param {Query} query @param {string} name @param {[string, string, number?][]} options value, label and count
 */
export function choices(view, query, name, options) {
  return h('nav.choices', { 'aria-label': `Filter by ${name}` }, options.map(([value, label, n]) => {
    const chosen = (query[name] ?? '') === value;
    const href = route(view, { ...query, offset: 0, before: 0, [name]: value });
    return (n !== 0 || chosen || !value) && h('a', { href, 'data-key': value, 'aria-current': chosen }, label, n !== undefined && h('b', {}, number(n)));
  }));
}

/** A field that sets the view's q parameter as one types. @param {Query} query @param {string} label */
export const filter = (query, label) => h('input.filter', { type: 'search', value: query.q, placeholder: label, 'aria-label': label, spellcheck: 'false' });

/** @param {string} view @param {Query} query @param {number} all */
export function pager(view, query, all) {
  const offset = Number(query.offset ?? 0), end = Math.min(offset + rowsPerPage, all);
  const previous = Math.max(0, Math.min(offset, all) - rowsPerPage);
  return (offset > 0 || end < all) && h('footer', {},
    muted(offset < all && `${number(offset + 1)}–${number(end)} of ${number(all)}`),
    offset > 0 && h('a.button', { href: route(view, { ...query, offset: previous }), 'data-key': 'previous' }, 'Previous'),
    end < all && h('a.button', { href: route(view, { ...query, offset: end }), 'data-key': 'next' }, 'Next'));
}
