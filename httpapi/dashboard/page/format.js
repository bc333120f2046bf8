// Numbers and times as a person reads them.

const numbers = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const clocks = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' });
const days = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

let skew = 0;

/** Ages go by the node's clock, whatever this device's says. @param {number} time */
export function setClock(time) {
  skew = time - Date.now();
}

export const now = () => Date.now() + skew;

/** @param {number} n */
export const number = (n) => numbers.format(n);

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

/** @param {number} seconds */
export function duration(seconds) {
  const s = Math.max(0, Math.round(seconds));
  if (s < 120) return `${s} s`;
  if (s < 7200) return `${Math.round(s / 60)} min`;
  if (s < 172800) return `${Math.round(s / 3600)} h`;
  return `${Math.round(s / 86400)} days`;
}

/** @param {number} time */
export const ago = (time) => `${duration((now() - time) / 1000)} ago`;

/** The time of day, with the date unless it is today. @param {number} time */
export function clock(time) {
  const today = new Date(time).toDateString() === new Date(now()).toDateString();
  return (today ? '' : `${days.format(time)}, `) + clocks.format(time);
}
