// The first page: is the cluster well, what is up, and what has gone?

import { get } from './api.js';
import { appTable, noApps } from './apps.js';
import { charts } from './charts.js';
import { clusterCard, linkCards } from './cluster.js';
import { h } from './dom.js';
import { number } from './format.js';
import { eventDigest } from './history.js';
import { card, empty, link } from './widgets.js';

/** @import { AppList, EventList, View } from './replies.js' */

const departures = 'expired,cancelled';

/** @type {View} */
export async function overview() {
  /** @type {[AppList, EventList]} */
  const [apps, gone] = await Promise.all([get('dashboard/apps', { limit: 13 }), get('events', { kind: departures, limit: 4 })]);
  return (facts) => ({
    title: 'Overview',
    body: [
      h('h1.unseen', {}, 'Overview'),
      charts(facts),
      h('div.columns.overview', {},
        h('div', {}, card('Applications', apps.total > 0 && link('apps', {}, `See all ${number(apps.total)}`), apps.total ? appTable(apps.apps) : noApps())),
        h('div', {},
          clusterCard(facts),
          linkCards(facts),
          card('Recently gone', link('history', {}, 'History'), gone.events.length ? eventDigest(gone.events) : empty('No instance has left lately.')))),
    ],
  });
}
