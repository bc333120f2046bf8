// Whether the cluster is well: its members, what holds expiry, and its links to other registries.

import { h } from './dom.js';
import { clock, count, duration, now, number } from './format.js';
import { card, definitions, link, moment, muted, pill, table } from './widgets.js';

/** @import { Child, Cluster, Facts, Hold, Member, NodeState } from './replies.js' */

/** How the cluster stands, and what the loss of one more voter would mean. @param {Cluster} cluster */
function standing(cluster) {
  const voters = cluster.members.filter((m) => m.voter), reachable = voters.filter((m) => m.reachable).length;
  const needed = Math.floor(voters.length / 2) + 1, spare = reachable - needed;
  const tally = `${reachable} of ${count(voters.length, 'voter')} reachable`;
  if (voters.length === 0) return { tone: 'bad', word: 'No quorum', text: 'This node is waiting to join its cluster.' };
  if (!cluster.leader && spare >= 0) return { tone: 'bad', word: 'No leader', text: `${tally}. An election should end this within seconds.` };
  if (!cluster.leader) return { tone: 'bad', word: 'No quorum', text: `${tally}, and ${needed} are needed.` };
  const whole = cluster.members.every((m) => m.reachable);
  const state = whole ? { tone: 'good', word: 'Healthy' } : { tone: 'warn', word: 'Degraded' };
  if (voters.length === 1) return { ...state, text: 'One voter. If it is lost, registrations and heartbeats stop until it returns.' };
  if (spare < 1) return { ...state, text: `${tally}. Losing one more would stop registrations and heartbeats.` };
  return { ...state, text: `${tally}. It can lose ${spare === 1 ? 'one' : spare}${whole ? '' : ' more'} and carry on.` };
}

const readsWithoutQuorum = { strict: 'refused without a quorum', available: 'stale only without a quorum', local: 'from this node’s own copy' };

/** The reason for a hold, and its end. @param {Hold} hold @returns {[string, string]} */
function describeHold({ reason, via, seconds = 0 }) {
  switch (reason) {
    case 'paused':
      return ['Expiry is paused by an operator', `It resumes in ${duration(seconds)}, at ${clock(now() + seconds * 1000)}.`];
    case 'self-preservation':
      return ['Self-preservation holds every lease', `Many instances fell silent at once. Each is held until they return, or for ${duration(seconds)} past its lease.`];
    case 'unreachable':
      return [`Leases renewed through ${via} are held`, 'The hold ends when contact returns, or after three leases of silence.'];
    default:
      return ['Expiry is held briefly', 'An election or another hold has just ended, and instances get one and a half intervals to renew.'];
  }
}

/** The holds, with all that is unreachable as one. @param {Hold[]} holds @returns {Hold[]} */
function merged(holds) {
  const vias = new Set(holds.flatMap(({ via }) => (via?.startsWith('(bridge') ? 'the bridge' : via ?? [])));
  return [...holds.filter((hold) => !hold.via), ...vias.size ? [{ reason: 'unreachable', via: [...vias].join(' or ') }] : []];
}

/** @param {string} tone @param {string} title @param {Child[]} text */
export const notice = (tone, title, ...text) => h(`p.notice.${tone}`, { 'data-key': title }, h('strong', {}, title), ' ', text);

/** What an operator must know on every page. @param {Facts} facts */
export function notices({ node, expiry }) {
  const { tone, word, text } = standing(node.cluster);
  if (tone === 'bad') {
    const refused = node.consistency === 'strict' || !node.hasState ? 'reads, writes and heartbeats' : 'writes and heartbeats';
    return notice(tone, `${word} on ${node.cluster.node}.`, `${text} It refuses ${refused}. `,
      node.hasState && 'What you see is its last known state, and may be out of date.');
  }
  const lost = node.cluster.members.filter((m) => !m.reachable).map((m) => m.id);
  return [
    lost.length > 0 && notice('warn', `${lost.join(', ')} ${lost.length === 1 ? 'is' : 'are'} unreachable.`, text),
    expiry && merged(expiry.holds).filter((hold) => expiry.held > 0 || hold.reason !== 'unreachable').map((hold) => {
      const [title, end] = describeHold(hold);
      return notice('info', `${title}.`, end);
    }),
  ];
}

/** The corner of the top bar. @param {NodeState} node @param {boolean} lost */
export function nodeBadge({ cluster, user }, lost) {
  const { tone, word } = lost ? { tone: 'bad', word: 'Offline' } : standing(cluster);
  return [user.name && h('span.user', {}, `${user.name} · ${user.role}`), h(`a.pill.${tone}`, { href: '#/' }, `${cluster.node} · ${word}`)];
}

/** @param {Member} member @param {Cluster} cluster */
function role(member, cluster) {
  if (member.id === cluster.leader) return h('b', {}, 'Leader');
  if (member.voter) return cluster.leader && member.reachable ? 'Follower' : 'Voter';
  return member.replica ? 'Read replica' : 'Joining';
}

/** @param {boolean} reachable */
const reach = (reachable) => (reachable ? pill('good', 'reachable') : pill('bad', 'unreachable'));

/** @param {Facts} facts */
export function clusterCard({ node: { cluster, consistency }, expiry }) {
  const { tone, word, text } = standing(cluster);
  return card('Cluster', pill(tone, word),
    h('p', {}, text),
    h('div.members', {}, table(cluster.members, (m) => m.id, [
      ['Member', 'name', (m) => [m.id, m.id === cluster.node && muted(' (this node)'), m.address !== 'none' && h('small', {}, m.address)]],
      ['Role', 'fit', (m) => role(m, cluster)],
      ['State', 'fit', (m) => reach(m.reachable)],
      ['Lag', 'number', (m) => h('span', { title: 'Log entries behind' }, m.reachable ? number(m.lag) : '–')],
    ])),
    definitions([
      ['Reads', [consistency, muted(` · ${readsWithoutQuorum[consistency]}`)]],
      ['Expiry', expiry ? [
        expiry.holds.length === 0 && 'running',
        merged(expiry.holds).map((hold) => h('div', {}, describeHold(hold)[0], h('small', {}, describeHold(hold)[1]))),
        expiry.holds.length === 0 && muted(` · self-preservation is ${expiry.selfPreservation ? 'on' : 'off'}`),
      ] : muted(cluster.leader ? 'asking the leader…' : 'nothing expires without a leader')],
      ['Leases', expiry && [expiry.late ? link('instances', { late: 1 }, `${number(expiry.late)} late`) : 'none late', `, ${expiry.held ? number(expiry.held) : 'none'} held past their end`]],
      ['Term', number(cluster.term)],
    ]));
}

/** @param {Facts} facts */
export function linkCards({ bridge, regions }) {
  return [
    bridge && card('Bridge to Eureka', false,
      h('p', {}, `Renewing here: ${number(bridge.direct)}. Still renewing on Eureka: ${number(bridge.bridged)}.`),
      h('div.members', {}, table(bridge.peers, (p) => p.url, [
        ['Server', 'name', (p) => [p.url, h('small', {}, p.error)]],
        ['State', 'fit', (p) => reach(p.reachable)],
        ['Queued', 'number', (p) => number(p.queued)],
      ]))),
    regions && card('Remote regions', false, h('div.members', {}, table(regions.regions, (r) => r.name, [
      ['Region', 'name', (r) => [r.name, h('small', {}, r.error ?? (r.synced && ['synced ', moment(Date.parse(r.synced))]))]],
      ['State', 'fit', (r) => reach(r.reachable)],
      ['Instances', 'number', (r) => number(r.instances)],
    ]))),
  ];
}
