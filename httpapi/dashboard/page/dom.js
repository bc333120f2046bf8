// Builds and updates the document. Text only ever becomes a text node or an attribute's value.

/** @import { Child } from './replies.js' */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/** @param {Element} element @param {Attributes} attributes @param {Child[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (Array.isArray(child)) fill(element, {}, child);
    else if (child) element.append(child);
  }
  return element;
}

/**
 * Makes an HTML element.
 * @param {string} name a tag and its classes, such as td.number
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split('.');
  return fill(document.createElement(tag), { class: classes.join(' ').trim() || undefined, ...attributes }, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** Finds an element of index.html. @param {string} selector */
export function part(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * Gives an element new content. It changes only what differs, so that focus and selected text outlast an update.
 * @param {Element} element @param {Child} content
 */
export function show(element, content) {
  patchChildren(element, h('div', {}, content));
}

/** A node with a data-key follows that key, and any other its tag. @param {Node} node */
const identity = (node) => node.nodeName + ' ' + (node instanceof Element ? node.getAttribute('data-key') : '');

/** @param {Node} old @param {Node} next */
function patchChildren(old, next) {
  const spare = Map.groupBy(old.childNodes, identity);
  const children = [...next.childNodes].map((wanted) => {
    const kept = spare.get(identity(wanted))?.shift();
    if (kept) patch(kept, wanted);
    return kept ?? wanted;
  });
  for (const gone of [...spare.values()].flat()) gone.remove();
  let place = old.firstChild;
  for (const child of children) {
    if (child === place) place = child.nextSibling;
    else old.insertBefore(child, place);
  }
}

/** @param {Node} old @param {Node} next */
function patch(old, next) {
  if (!(old instanceof Element && next instanceof Element)) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!next.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (old instanceof HTMLInputElement && old !== document.activeElement) old.value = old.defaultValue;
  patchChildren(old, next);
}
