// Chooses the view from the URL's fragment, keeps it drawn, and listens to the user.

import { confirmAction } from './actions.js';
import { get, Refusal } from './api.js';
import { apps } from './apps.js';
import { clusterCard, nodeBadge, notice, notices } from './cluster.js';
import { h, part, show } from './dom.js';
import { clock, setClock } from './format.js';
import { history } from './history.js';
import { instance } from './instance.js';
import { instances } from './instances.js';
import { followFacts, keepFresh } from './live.js';
import { overview } from './overview.js';
import { empty, route } from './widgets.js';

/** @import { NodeState, View } from './replies.js' */

const views = new Map([['', overview], ['apps', apps], ['instances', instances], ['instance', instance], ['history', history]]);
const sections = [['', 'Overview'], ['apps', 'Applications'], ['instances', 'Instances'], ['history', 'History']];
const search = /** @type {HTMLInputElement} */ (part('#search'));

/** @type {NodeState | undefined} */
let node;
/** @type {Error | undefined} why the node did not answer */
let lost;
/** @type {{ at: string, draw: Awaited<ReturnType<View>> } | undefined} */
let view;
let requests = 0, answered = 0;

function place() {
  const [name, ...query] = location.hash.replace(/^#\/?/, '').split('?');
  return { name, query: Object.fromEntries(new URLSearchParams(query.join('?'))) };
}

/** @param {Error} error @returns {Awaited<ReturnType<View>>} */
function failed(error) {
  return (known) => ({ title: 'Unavailable', body: [empty(`This cannot be shown: ${error.message}`), !known.node.hasState && clusterCard(known)] });
}

async function refresh() {
  const request = ++requests, at = location.hash, { name, query } = place();
  const [state, next] = await Promise.allSettled([/** @type {Promise<NodeState>} */ (get('dashboard/node')), (views.get(name) ?? overview)(query)]);
  if (request < answered || at !== location.hash) return;
  answered = request;
  lost = state.status === 'rejected' ? state.reason : undefined;
  if (state.status === 'fulfilled') setClock((node = state.value).time);
  if (next.status === 'fulfilled') view = { at, draw: next.value };
  else if (!lost || view?.at !== at) view = { at, draw: failed(next.reason) }; // What a lost node last said is still of use.
  draw();
}

function draw() {
  const { name, query } = place(), section = query.app && name !== 'history' ? 'apps' : name;
  show(part('.top nav'), sections.map(([to, label]) => h('a', { href: route(to), 'aria-current': to === section && 'page' }, label)));
  if (search !== document.activeElement) search.value = (section === 'instances' && query.q) || '';
  document.body.classList.toggle('lost', !!lost);
  if (node && !node.cluster.leader) facts.expiry = undefined; // It was the word of a leader that is gone.
  show(part('#alerts'), lost
    ? notice('bad', 'This node does not answer.', lost instanceof Refusal && `${lost.message}. `, node && `What you see is from ${clock(node.time)}. `, 'The page keeps trying; another node may be up.')
    : node && notices({ ...facts, node }));
  if (!node || !view) return;
  const { title, body } = view.draw({ ...facts, node });
  show(part('#node'), nodeBadge(node, !!lost));
  show(part('main'), body);
  document.title = `${title} · eurekad`;
}

let typing = 0;

/** Typing into a field makes one entry in the browser's history, not one for each letter. @param {HTMLInputElement} field */
function typed(field) {
  const { name, query } = place(), q = field.value.trim();
  const stays = field !== search || (name === 'instances' && !query.app && !query.late);
  if (stays) window.history.replaceState(null, '', route(name, { ...query, offset: 0, before: 0, q }));
  else window.history.pushState(null, '', route('instances', { q }));
  clearTimeout(typing);
  typing = setTimeout(refresh, 150);
}

document.addEventListener('input', ({ target }) => target instanceof HTMLInputElement && typed(target));
document.addEventListener('click', ({ target }) => {
  if (target instanceof HTMLButtonElement && target.dataset.action) confirmAction(target.dataset, refresh);
});
document.addEventListener('keydown', (event) => {
  if (event.key === '/' && !(event.target instanceof HTMLInputElement) && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.select();
  }
});
window.addEventListener('hashchange', async ({ oldURL, newURL }) => {
  await refresh();
  scrollTo(0, 0);
  if (oldURL.split('?')[0] !== newURL.split('?')[0] || document.activeElement === document.body) part('main').focus({ preventScroll: true });
});

const facts = followFacts(draw);
keepFresh(refresh);
