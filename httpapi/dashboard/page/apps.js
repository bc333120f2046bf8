// Applications, with their instances counted by status and zone.

import { get } from './api.js';
import { h } from './dom.js';
import { number } from './format.js';
import { choices, empty, filter, heading, link, muted, pager, route, rowsPerPage, statusBar, statuses, table, tones, total } from './widgets.js';

/** @import { App, AppList, View } from './replies.js' */

/** @param {App} app @param {number} most @param {string} [chosen] */
export function zones(app, most, chosen) {
  const named = app.zones.filter((zone) => zone.name), more = app.moreZones + Math.max(0, named.length - most);
  return h('div.zones', {}, named.slice(0, most).map(({ name, up, total: all }) => h(up === 0 ? 'a.bad' : up < all ? 'a.warn' : 'a', {
    href: route('instances', { app: app.name, zone: name === chosen ? '' : name }), title: `${name}: ${up} of ${all} up`, 'aria-current': name === chosen,
  }, h('span', {}, name), h('b', {}, up < all ? `${number(up)}/${number(all)}` : number(all)))), more > 0 && muted(`+${number(more)}`));
}

/** @param {App[]} apps */
export function appTable(apps) {
  return table(apps, (app) => app.name, [
    ['Application', 'name', (app) => link('instances', { app: app.name }, app.name)],
    ['Instances', 'tally', (app) => [
      h('div', {}, statuses.map(([status, label]) => (app.counts[status] > 0 || status === 'UP') &&
        h(status === 'UP' ? 'span' : `span.${tones[status]}`, {}, `${number(app.counts[status])} ${label}`))),
      total(app.counts) > 0 && statusBar(app.counts),
    ]],
    apps.some((app) => app.zones.some((zone) => zone.name)) && ['Up by zone', 'rest', (app) => zones(app, 3)],
  ]);
}

export function noApps() {
  return empty('Nothing is registered yet. Give your Eureka clients this service URL:', h('code', {}, `${location.origin}${location.pathname}eureka/`));
}

/** @type {View} */
export async function apps(query) {
  /** @type {AppList} */
  const list = await get('dashboard/apps', { ...query, limit: rowsPerPage });
  const { down, degraded, healthy } = list.healths, all = down + degraded + healthy;
  return () => ({
    title: 'Applications',
    body: [
      heading('Applications'),
      h('section.card', {},
        h('header', {},
          choices('apps', query, 'health', [['', 'All', all], ['down', 'None up', down], ['degraded', 'Some not up', degraded], ['healthy', 'All up', healthy]]),
          filter(query, 'Filter by name')),
        list.apps.length ? appTable(list.apps) : all || query.q ? empty('No application matches.') : noApps(),
        pager('apps', query, list.total)),
    ],
  });
}
