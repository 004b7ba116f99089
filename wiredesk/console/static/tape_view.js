// Draws the tape. Only the rows in sight are in the DOM, so its cost does not grow with the tape.

import { byId, element } from "./dom.js";
import { clock, day, moment } from "./format.js";
import { alertMark, originMark, stateMarks } from "./marks.js";

const SPARE_ROWS = 4;
const MOST_TICKERS = 2;
const MOST_ALERTS = 2;

export class TapeView {
  #scroller = byId("tape");
  #list = byId("rows");
  #drawn = new Map();
  #rows = [];
  #revision = -1;

  constructor(onSelect, onScroll) {
    // Not on click: on a busy tape, another row is under the pointer by the time that the button comes up.
    this.#list.addEventListener("mousedown", ({ target }) => {
      for (const [row, node] of this.#drawn) if (node.contains(target)) return onSelect(row);
    });
    this.#scroller.addEventListener("scroll", onScroll);
    new ResizeObserver(onScroll).observe(this.#scroller);
  }

  get isScrolled() {
    return this.#scroller.scrollTop > 0;
  }

  scrollToTop() {
    this.#scroller.scrollTop = 0;
  }

  /** The row `step` places below `row`, which it brings into sight. */
  stepFrom(row, step) {
    const from = this.#rows.indexOf(row);
    const index = Math.max(0, Math.min(this.#rows.length - 1, from < 0 && Math.abs(step) === 1 ? 0 : from + step));
    const [height, { scrollTop, clientHeight }] = [this.#rowHeight, this.#scroller];
    this.#scroller.scrollTop = Math.min(index * height, Math.max(scrollTop, (index + 1) * height - clientHeight));
    return this.#rows[index] ?? null;
  }

  draw({ shown, selected, revision }) {
    const [height, { scrollTop, clientHeight }] = [this.#rowHeight, this.#scroller];
    const first = Math.max(0, Math.floor(scrollTop / height) - SPARE_ROWS);
    const inSight = shown.slice(first, Math.ceil((scrollTop + clientHeight) / height) + SPARE_ROWS);
    const reusable = revision === this.#revision ? this.#drawn : new Map();
    this.#drawn = new Map(inSight.map((row) => [row, reusable.get(row) ?? rowElement(row)]));
    [this.#rows, this.#revision] = [shown, revision];
    for (const [row, node] of this.#drawn) node.setAttribute("aria-selected", row === selected);
    const nodes = [...this.#drawn.values()];
    const old = this.#list.children;
    if (nodes.length !== old.length || nodes.some((node, index) => node !== old[index])) {
      this.#list.replaceChildren(...nodes);
    }
    this.#list.style.height = `${shown.length * height}px`;
    this.#list.style.paddingTop = `${first * height}px`;
    this.#scroller.setAttribute("aria-activedescendant", this.#drawn.get(selected)?.id ?? "");
  }

  get #rowHeight() {
    return parseFloat(getComputedStyle(this.#scroller).getPropertyValue("--row-height"));
  }
}

function rowElement(row) {
  const { record, alerts } = row;
  const time = element("time", "", element("span", "day", day(row.time)), " ", clock(row.time));
  time.title = moment(row.time);
  const tickers = element("span", "tickers", record.tickers.slice(0, MOST_TICKERS).join(" "));
  if (record.tickers.length > MOST_TICKERS) tickers.append(` +${record.tickers.length - MOST_TICKERS}`);
  tickers.title = record.tickers.join(" ");
  const headline = element("span", "headline", row.withdrawn ? record.id : record.headline);
  headline.dir = "auto";
  headline.title = headline.textContent;
  const more = alerts.length > MOST_ALERTS && element("span", "origin", `+${alerts.length - MOST_ALERTS}`);
  const marks = element("span", "marks", ...stateMarks(row), ...alerts.slice(0, MOST_ALERTS).map(alertMark), more);
  const node = element("div", "row", time, tickers, element("span", "line", headline, marks), originMark(record));
  node.id = `row-${row.number}`;
  node.setAttribute("role", "option");
  node.classList.toggle("is-void", row.withdrawn || row.superseded);
  node.classList.toggle("is-flash", row.isFlash);
  node.classList.toggle(
    "is-alert",
    alerts.some(({ retracted }) => !retracted),
  );
  return node;
}
