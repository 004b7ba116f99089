// Numbers and times as the page writes them. Times are in UTC, as the records have them.

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const EXACT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 20 });

export const whole = WHOLE.format;
export const exact = EXACT.format;
export const counted = (count, one, many) => `${whole(count)} ${count === 1 ? one : many}`;
export const clock = (time) => new Date(time).toISOString().slice(11, 19);

export function day(time) {
  const date = new Date(time);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
}

export const moment = (time) => `${day(time)} ${new Date(time).getUTCFullYear()}, ${clock(time)} UTC`;

export function duration(milliseconds) {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
}
