// One instance: its lease, addresses, links, metadata and history. It has a page after it has gone, too.

import { actionButtons } from './actions.js';
import { get, unlessMissing } from './api.js';
import { notice } from './cluster.js';
import { h } from './dom.js';
import { clock, duration, now } from './format.js';
import { actor, eventTable, forgotten } from './history.js';
import { isLate } from './instances.js';
import { bar, card, definitions, empty, heading, link, moment, muted, pill, statusPill } from './widgets.js';

/** @import { Child, EventList, Facts, HistoryEvent, Instance, Port, View } from './replies.js' */

/** Anybody who can register chooses these, so only a web address becomes a link. @param {string} [text] */
function webLink(text) {
  const url = URL.parse(text ?? '');
  return url && ['http:', 'https:'].includes(url.protocol) ? h('a', { href: url.href, target: '_blank', rel: 'noopener noreferrer' }, text) : text;
}

/** @param {Port} port */
const portText = (port) => (port['@enabled'] === 'true' ? String(port.$) : muted(`off (${port.$})`));

/** @param {Instance} instance @param {Facts} facts */
function leaseCard(instance, facts) {
  const silence = Math.max(0, now() - instance.renewed) / 1000, left = instance.lease - silence, late = isLate(instance, facts);
  const { renewalIntervalInSecs, serviceUpTimestamp: upSince } = instance.document.leaseInfo;
  let end = left > 0 ? `in ${duration(left)}, unless it is renewed` : `${duration(-left)} ago; it is held or about to expire`;
  if (!facts.node.cluster.leader) end = 'unknown without a leader';
  return card('Lease', late && pill('warn', 'late'),
    h('p', {}, bar([[late ? 'warn' : 'good', Math.max(0, left / instance.lease)]])),
    definitions([
      ['Last renewed', [moment(instance.renewed), instance.via && muted(` · through ${instance.via}`)]],
      ['Ends', end],
      ['Terms', `renews every ${duration(renewalIntervalInSecs)}, lasts ${duration(instance.lease)}`],
      ['Registered', moment(instance.registered, clock)],
      ['First up', upSince > 0 && moment(upSince, clock)],
    ]));
}

/** @param {Instance} instance */
function addressCard({ app, zone, document: d }) {
  return card('Address', false, definitions([
    ['Host name', d.hostName], ['IP address', d.ipAddr], ['Port', portText(d.port)], ['Secure port', portText(d.securePort)],
    ['Zone', zone && link('instances', { app, zone }, zone)], ['Data centre', d.dataCenterInfo.name],
    ['VIP', d.vipAddress], ['Secure VIP', d.secureVipAddress], ['Group', d.appGroupName], ['Scaling group', d.asgName],
  ]));
}

/** @param {Instance} instance */
function linkCard({ document: d }) {
  /** @type {[string, Child][]} */
  const links = [
    ['Home page', webLink(d.homePageUrl)], ['Status page', webLink(d.statusPageUrl)],
    ['Health check', webLink(d.healthCheckUrl)], ['Secure health check', webLink(d.secureHealthCheckUrl)],
  ];
  return links.some(([, url]) => url) && card('Links', false, definitions(links));
}

/** @param {string} title @param {Record<string, string>} metadata */
function metadataCard(title, metadata) {
  const entries = Object.entries(metadata).filter(([key]) => key !== '@class'); // Eureka's mark on an empty map
  return card(title, false, entries.length
    ? h('div.metadata', {}, definitions(entries.map(([key, value]) => [key, value || muted('(empty)')])))
    : empty('None.'));
}

/** @param {Instance} instance @param {Facts} facts */
function details(instance, facts) {
  const { override, reported, document: d } = instance;
  return [
    override && notice('warn', `An override sets it ${override}.`, `The instance itself reports ${reported}. The override lasts until it is removed or the instance leaves.`),
    h('div.columns', {},
      h('div', {}, leaseCard(instance, facts), addressCard(instance)),
      h('div', {}, metadataCard('Metadata', d.metadata), d.dataCenterInfo.metadata && metadataCard('Data centre metadata', d.dataCenterInfo.metadata), linkCard(instance))),
  ];
}

/** @param {HistoryEvent} [last] */
function whyGone(last) {
  if (!last) return notice('plain', 'This instance is not registered.', 'The history has no word of it.');
  const when = moment(Date.parse(last.time), clock);
  if (last.kind === 'expired') return notice('bad', 'Its lease expired', 'at ', when, `, ${last.detail}.`);
  return last.kind === 'cancelled' && notice('plain', 'It was deregistered', 'at ', when, ', by ', actor(last), '.');
}

/** @type {View} */
export async function instance({ app = '', id = '' }) {
  /** @type {[Instance | undefined, EventList]} */
  const [found, past] = await Promise.all([
    /** @type {Promise<Instance>} */ (get('dashboard/instance', { app, id })).catch(unlessMissing),
    get('events', { app, id, limit: 20 }),
  ]);
  return (facts) => ({
    title: id,
    body: [
      h('p.crumbs', {}, link('apps', {}, 'Applications'), ' / ', link('instances', { app }, app)),
      heading(id, found ? [statusPill(found.status), actionButtons(found, facts, true)] : pill('plain', 'GONE')),
      found ? details(found, facts) : whyGone(past.events[0]),
      card('History', past.more && link('history', { app, id }, 'See all'), past.events.length > 0 && eventTable(past.events, 'none'), forgotten(past)),
    ],
  });
}
