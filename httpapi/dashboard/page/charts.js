// The small charts of instances, renewals and expiries.

import { h, svg } from './dom.js';
import { clock, duration, now, number } from './format.js';
import { link, muted, total } from './widgets.js';

/** @import { Child, Facts, Sample } from './replies.js' */

const width = 300, height = 60, maxPoints = 60;
/** Instances renew in bursts, so a rate is the mean of a minute's samples. */
const samplesPerMinute = 12;

/** @typedef {{ time: number, value: number | null, guide?: number | null, text: string }} Point */

/** @param {number[]} values */
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** Splits samples into few enough groups, and gives each one's last index too. @param {Sample[]} samples */
function groups(samples) {
  const size = Math.ceil(samples.length / maxPoints), all = [];
  for (let end = samples.length; end > 0; end -= size) all.unshift({ group: samples.slice(Math.max(0, end - size), end), last: end - 1 });
  return all;
}

/** Renewals a minute up to a sample, or null if that one is unknown. @param {Sample[]} samples @param {number} last */
function renewalRate(samples, last) {
  const rates = samples.slice(Math.max(0, last + 1 - samplesPerMinute), last + 1).flatMap((s) => s.renewals ?? []);
  return typeof samples[last]?.renewals === 'number' ? 60 * sum(rates) / rates.length : null;
}

/** @param {Point[]} points @param {'area' | 'columns'} shape */
function plot(points, shape) {
  const top = Math.max(1, ...points.flatMap((p) => [p.value ?? 0, p.guide ?? 0])) * 1.15;
  const step = width / (shape === 'area' ? points.length - 1 : points.length);
  const y = (/** @type {number} */ value) => (height * (1 - value / top)).toFixed(1);
  /** A path for each stretch with no unknown value. @param {'value' | 'guide'} series @param {boolean} closed */
  const path = (series, closed) => points.map((p, i) => {
    const value = p[series], x = (i * step).toFixed(1), known = (/** @type {number} */ j) => typeof points[j]?.[series] === 'number';
    if (typeof value !== 'number') return '';
    const start = closed ? `M${x} ${height}L` : 'M';
    return `${known(i - 1) ? 'L' : start}${x} ${y(value)}${closed && !known(i + 1) ? `V${height}Z` : ''}`;
  }).join('');
  return svg('svg', { class: 'plot', viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: 'none', 'aria-hidden': 'true' },
    shape === 'area'
      ? [svg('path', { class: 'area', d: path('value', true) }), svg('path', { class: 'guide', d: path('guide', false) }), svg('path', { class: 'line', d: path('value', false) })]
      : points.map((p, i) => !!p.value && svg('rect', { class: 'column', x: i * step, width: Math.min(step * 0.8, 6), y: y(p.value), height })),
    svg('g', {}, points.map((p, i) => svg('rect', { class: 'hover', x: (shape === 'area' ? i - 0.5 : i) * step, width: step, height },
      svg('title', {}, `${clock(p.time)}: ${p.text}`)))));
}

/** @param {string} title @param {string} figure @param {Child} remark @param {Point[]} points @param {'area' | 'columns'} shape */
function chart(title, figure, remark, points, shape) {
  const drawn = points.length > 1;
  return h('section.card.chart', {},
    h('h2', {}, title),
    h('p', {}, h('strong', {}, figure), ' ', muted(remark)),
    drawn ? plot(points, shape) : h('div.plot.muted', {}, 'Collecting samples…'),
    drawn && h('div.axis', {}, h('span', {}, `${duration((now() - points[0].time) / 1000)} ago`), h('span', {}, 'now')));
}

/** @param {Facts} facts */
export function charts({ node, samples = [] }) {
  /** @param {(last: Sample, group: Sample[], index: number) => Omit<Point, 'time'>} point @returns {Point[]} */
  const series = (point) => groups(samples).map(({ group, last }) => ({ time: samples[last].time, ...point(samples[last], group, last) }));
  const all = total(node.counts), rate = renewalRate(samples, samples.length - 1), expected = samples.at(-1)?.expected;
  const expired = sum(samples.map((s) => s.expiries));
  return h('div.charts', {},
    chart('Instances', number(all), all === node.counts.UP ? all > 0 && 'all up' : `${number(node.counts.UP)} up`,
      series((s) => ({ value: s.up, guide: s.instances, text: `${number(s.up)} up of ${number(s.instances)}` })), 'area'),
    chart('Renewals/min', rate === null ? '–' : number(rate), typeof expected === 'number' && `of ${number(expected * 60)} due`,
      series((s, _, index) => {
        const value = renewalRate(samples, index);
        return { value, guide: s.expected && s.expected * 60, text: value === null ? 'unknown' : `${number(value)} a minute` };
      }), 'area'),
    chart('Expiries', number(expired), expired > 0 && link('history', { kind: 'expired' }, 'see which'),
      series((_, group) => {
        const value = sum(group.map((s) => s.expiries));
        return { value, text: `${number(value)} expired` };
      }), 'columns'));
}
