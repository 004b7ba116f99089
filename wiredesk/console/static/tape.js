// The stories that the page holds, and which of them it shows. It knows no DOM.

const MOST_ROWS = 3000;
const MOST_CHARACTERS = 12e6;
const MOST_ALERTS = 200;
const NO_TEXT = {
  headline: null, wire_headline: null, headline_origin: null, body: null,
  summary: [], rewritten: false, rewritten_from: [], figures: [],
};

class Row {
  constructor(record, story, size, number) {
    Object.assign(this, { record, story, size, number });
    this.withdrawn = record.status === "withdrawn";
    this.superseded = false;
  }

  get isFlash() {
    return this.record.kind === "flash";
  }

  get time() {
    return this.record.published_at ?? this.record.received_at;
  }

  /** For each rule, the last word on it: a match, or its retraction. */
  get alerts() {
    const rules = new Map();
    const own = this.record.event_id;
    for (const alert of this.story.alerts) {
      const fellByThis = this.withdrawn && alert.retracted_by === own;
      if (alert.event_id === own || fellByThis) rules.set(alert.rule, alert);
    }
    return [...rules.values()];
  }

  get searchText() {
    const { id, headline, wire_headline, source, tickers, topics } = this.record;
    return (this.cachedText ??= [id, headline, wire_headline, source, ...tickers, ...topics].join("\n").toLowerCase());
  }

  erase() {
    this.record = { ...this.record, ...NO_TEXT };
    this.withdrawn = true;
    this.cachedText = undefined;
  }
}

export class Tape {
  /** Grows whenever a row that may already be drawn changes. */
  revision = 0;
  selected = null;
  #rows = [];
  #stories = new Map();
  #count = 0;
  #added = { events: 0, characters: 0 };
  #terms = [];
  #onlyAlerts = false;
  #held = null;

  addStory({ record, standing }, size) {
    const story = this.#storyOf(record);
    const withdraws = record.status === "withdrawn";
    // A filter can keep a row for longer than the server remembers its story.
    const outranks = (row) => !row.isFlash && !row.withdrawn && row.record.version > record.version;
    for (const row of story.rows.filter((row) => !standing.includes(row.record.event_id))) {
      if (withdraws) row.erase();
      else if (!row.isFlash && record.kind !== "flash" && !outranks(row)) row.superseded = true;
      this.revision++;
    }
    if (withdraws)
      for (const alert of story.alerts.filter((one) => !standing.includes(one.event_id))) alert.matched = {};
    const isRepeat = (row) => row.record.event_id === record.event_id && row.withdrawn === withdraws;
    if (!story.rows.some(isRepeat)) {
      const row = new Row(record, story, size, ++this.#count);
      row.superseded =
        !withdraws && (!standing.includes(record.event_id) || (!row.isFlash && story.rows.some(outranks)));
      story.rows.push(row);
      this.#rows.push(row);
      if (this.#held && this.#matches(row)) this.#held.waiting++;
    }
    this.#noteGrowth(size);
  }

  addAlert(alert, size) {
    const story = this.#storyOf(alert);
    const { kind, rule, event_id, matched, reason, retracted_by, duplicate_of } = alert;
    const textless = { retracted: kind === "retraction", rule, event_id, matched, reason, retracted_by, duplicate_of };
    const row = story.rows.find((one) => one.record.event_id === event_id);
    const awaited = this.#held && row?.number > this.#held.upTo && !this.#matches(row);
    story.alerts = [...story.alerts.slice(1 - MOST_ALERTS), textless];
    if (awaited && this.#matches(row)) this.#held.waiting++;
    this.revision++;
    this.#noteGrowth(size);
  }

  clear() {
    this.#rows = [];
    this.#stories.clear();
    this.selected = null;
    if (this.#held) this.#held.rows = [];
  }

  filter(text, onlyAlerts) {
    this.#terms = text.toLowerCase().split(/\s+/).filter(Boolean);
    this.#onlyAlerts = onlyAlerts;
    if (this.#held) this.#holdAt(this.#held.upTo);
  }

  /** While it is held, the rows shown stay the same. Withdrawals and corrections still mark them. */
  set held(held) {
    if (!held) this.#held = null;
    else if (!this.#held) this.#holdAt(this.#count);
  }

  get held() {
    return this.#held !== null;
  }

  get waiting() {
    return this.#held?.waiting ?? 0;
  }

  get isEmpty() {
    return this.#rows.length === 0;
  }

  /** Newest first. */
  get shown() {
    return this.#held?.rows ?? this.#newest((row) => this.#matches(row));
  }

  #holdAt(upTo) {
    const rows = this.#newest((row) => row.number <= upTo && this.#matches(row));
    this.#held = { upTo, rows, waiting: this.#rows.filter((row) => row.number > upTo && this.#matches(row)).length };
  }

  #matches(row) {
    if (this.#onlyAlerts && !(row.story.alerts.length && row.alerts.length)) return false;
    const inRule = (term) => row.story.alerts.length && row.alerts.some(({ rule }) => rule.toLowerCase() === term);
    return this.#terms.every((term) => row.searchText.includes(term) || inRule(term));
  }

  #newest(wanted) {
    const rows = [];
    for (let index = this.#rows.length - 1, characters = 0; index >= 0; index--) {
      const row = this.#rows[index];
      if (!wanted(row)) continue;
      rows.push(row);
      characters += row.size;
      if (rows.length === MOST_ROWS || characters > MOST_CHARACTERS) break;
    }
    return rows;
  }

  #storyOf({ run_id, id }) {
    const key = `${run_id}\n${id}`;
    if (!this.#stories.has(key)) this.#stories.set(key, { rows: [], alerts: [], isNew: true });
    return this.#stories.get(key);
  }

  #noteGrowth(size) {
    this.#added.characters += size;
    if (++this.#added.events > MOST_ROWS / 2 || this.#added.characters > MOST_CHARACTERS / 2) this.#trim();
  }

  /** What the filter matches outlives the rest, so a rare ticker stays on a busy tape. */
  #trim() {
    const matching = this.#newest((row) => this.#matches(row));
    const kept = new Set([...this.#newest(() => true), ...matching, ...(this.#held?.rows ?? []), this.selected]);
    this.#rows = this.#rows.filter((row) => kept.has(row));
    for (const [key, story] of this.#stories) {
      story.rows = story.rows.filter((row) => kept.has(row));
      if (!story.rows.length && !story.isNew) this.#stories.delete(key); // An alert may come before its story.
      story.isNew = false;
    }
    this.#added = { events: 0, characters: 0 };
  }
}
