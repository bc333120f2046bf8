// Drain, undrain and deregister. They are Eureka's own calls, so the node checks the user's role.

import { Refusal, send } from './api.js';
import { h, part, show } from './dom.js';

/** @import { Facts, Row } from './replies.js' */

/** @type {Record<string, { method: string, path: string, done: string, effect: string }>} */
const actions = {
  Drain: {
    method: 'PUT', path: '/status?value=OUT_OF_SERVICE', done: 'Drained',
    effect: 'It stays registered as OUT_OF_SERVICE, and clients stop sending it traffic, until you undrain it.',
  },
  Undrain: {
    method: 'DELETE', path: '/status?value=OUT_OF_SERVICE', done: 'Undrained',
    effect: 'The override is removed, and the instance shows the status that it reports itself.',
  },
  Deregister: {
    method: 'DELETE', path: '', done: 'Deregistered',
    effect: 'It leaves the registry now. If it is still running, it registers again at its next heartbeat; to keep traffic away, drain it.',
  },
};

/** The buttons that this user may use. @param {Row} row @param {Facts} facts @param {boolean} withDeregister */
export function actionButtons({ app, id, override }, { node: { user, cluster } }, withDeregister) {
  if (user.role === 'read' || (user.apps && !user.apps.includes(app))) return false;
  /** @param {string} action */
  const button = (action) => h(action === 'Deregister' ? 'button.danger' : 'button', {
    'data-action': action, 'data-app': app, 'data-id': id, 'aria-label': `${action} ${id}`, disabled: !cluster.leader,
  }, action);
  return h('span.buttons', {}, override !== 'OUT_OF_SERVICE' && (withDeregister || !override) && button('Drain'), override && button('Undrain'), withDeregister && button('Deregister'));
}

/** The node trims the space, which keeps a browser from reading a name such as .. as a step up. @param {string} name */
const segment = (name) => encodeURIComponent(/^\.+$/.test(name) ? `${name} ` : name);

let toastTimer = 0;

/** @param {string} text */
function toast(text) {
  show(part('#toast'), h('p', {}, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => show(part('#toast'), false), 4000);
}

/** Asks before it acts, and shows a failure where it asked. @param {DOMStringMap} button its data @param {() => void} changed */
export function confirmAction({ action = '', app = '', id = '' }, changed) {
  const { method, path, done, effect } = actions[action];
  const dialog = /** @type {HTMLDialogElement} */ (part('dialog'));
  const failure = h('p.bad', { role: 'alert' }), no = h('button', { autofocus: true }, 'Cancel');
  const yes = h(action === 'Deregister' ? 'button.primary.danger' : 'button.primary', {}, action);
  no.addEventListener('click', () => dialog.close());
  yes.addEventListener('click', async () => {
    yes.toggleAttribute('disabled', true);
    try {
      await send(method, `eureka/apps/${segment(app)}/${segment(id)}${path}`);
      if (yes.isConnected) dialog.close(); // and not a later question
      toast(`${done} ${id}`);
    } catch (error) {
      const refused = error instanceof Refusal && error.status < 500;
      show(failure, `${refused ? 'Refused' : 'It may or may not have taken effect'}: ${/** @type {Error} */ (error).message}`);
      yes.toggleAttribute('disabled', false);
    }
    changed();
  });
  dialog.replaceChildren(
    h('h2', { id: 'question' }, `${action} this instance?`), h('p.subject', {}, h('b', {}, id), h('small', {}, app)), h('p', {}, effect), failure, h('div.buttons', {}, no, yes));
  dialog.showModal();
}
