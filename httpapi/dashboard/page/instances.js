// Lists of instances: all of them, one application's, or what a search finds.

import { actionButtons } from './actions.js';
import { get } from './api.js';
import { zones } from './apps.js';
import { h } from './dom.js';
import { eventTable } from './history.js';
import { card, choices, empty, filter, heading, link, moment, pager, rowsPerPage, statusPill, statuses, table, total } from './widgets.js';

/** @import { AppList, EventList, Facts, InstanceList, Row, View } from './replies.js' */

/** Without a leader no renewal reaches this node, so silence says nothing. @param {Row} row @param {Facts} facts */
export const isLate = (row, facts) => !!facts.node.cluster.leader && row.late;

/** @param {Row[]} rows @param {boolean} oneApp @param {Facts} facts */
function instanceTable(rows, oneApp, facts) {
  return table(rows, ({ app, id }) => JSON.stringify([app, id]), [
    ['Instance', 'name', ({ app, id }) => link('instance', { app, id }, id)],
    !oneApp && ['Application', 'text', ({ app }) => h('span.quiet', {}, link('instances', { app }, app))],
    ['Status', 'fit', (row) => [statusPill(row.status), row.override && h('span.tag', { title: `An operator set ${row.override}` }, 'override')]],
    ['Address', 'mono', (row) => row.address],
    rows.some((row) => row.zone) && ['Zone', 'text', (row) => row.zone],
    ['Last renewed', 'fit', (row) => (isLate(row, facts) ? h('b.warn', {}, moment(row.renewed), ' · late') : moment(row.renewed))],
    ['', 'actions', (row) => actionButtons(row, facts, false)],
  ]);
}

/** @type {View} */
export async function instances(query) {
  const { app, q } = query;
  /** @type {[InstanceList, AppList | undefined, EventList | undefined]} */
  const [list, named, past] = await Promise.all([
    get('dashboard/instances', { ...query, limit: rowsPerPage }),
    app ? /** @type {Promise<AppList>} */ (get('dashboard/apps', { app })) : undefined,
    app || q ? /** @type {Promise<EventList>} */ (get('events', { app, q, limit: 8 })) : undefined,
  ]);
  const title = app || `${query.late ? 'Late instances' : 'Instances'}${q ? ` that match “${q}”` : ''}`;
  /** @type {[string, string, number][]} */
  const byStatus = statuses.map(([status, label]) => [status, label, list.counts[status]]);
  return (facts) => ({
    title,
    body: [
      app && h('p.crumbs', {}, link('apps', {}, 'Applications')),
      heading(title, named?.apps.map((one) => zones(one, Infinity, query.zone))),
      h('section.card', {},
        h('header', {}, choices('instances', query, 'status', [['', 'All', total(list.counts)], ...byStatus]), app && filter(query, 'Filter these instances')),
        list.instances.length ? instanceTable(list.instances, !!app, facts) : empty('No such instance is registered now.'),
        pager('instances', query, list.total)),
      past && past.events.length > 0 && card('History', link('history', { app, q }, 'See all'), eventTable(past.events, app ? 'id' : 'both')),
    ],
  });
}
