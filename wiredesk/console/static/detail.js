// Draws one story in full.

import { byId, element } from "./dom.js";
import { duration, exact, moment } from "./format.js";
import { highlighted } from "./highlight.js";
import { alertMark, originMark, stateMarks } from "./marks.js";

let drawn = { row: null, state: "" };

/** It redraws only on a change, so that text that is being selected stays selected. */
export function drawDetail(row, onSelect) {
  const newer = row?.superseded && row.story.rows.findLast((one) => !(one.superseded || one.withdrawn || one.isFlash));
  const state = row ? JSON.stringify([row.withdrawn, row.superseded, newer?.number, row.alerts]) : "";
  if (drawn.row === row && drawn.state === state) return;
  if (drawn.row !== row) byId("detail").scrollTop = 0;
  drawn = { row, state };
  document.body.classList.toggle("has-story", row !== null);
  byId("story").replaceChildren(...(row ? parts(row, newer, onSelect).filter(Boolean) : []));
}

function parts(row, newer, onSelect) {
  const { record } = row;
  const tickers = record.tickers.length && element("span", "tickers", record.tickers.join(" "));
  const top = element("p", "byline", tickers, element("span", "", moment(row.time)), ...stateMarks(row));
  if (row.withdrawn) {
    return [
      top,
      element("p", "warning", "The wire has withdrawn this text. Do not use it."),
      alerts(row),
      facts(record),
    ];
  }
  const extracted = record.rewritten ? record.rewritten_from : record.summary;
  return [
    top,
    row.superseded && supersededWarning(newer, onSelect),
    headlines(record),
    record.rewritten && section("Summary, rewritten", prose("p", "body", record.summary.join("\n"))),
    record.body && section("Story", prose("p", "body", ...highlighted(record.body, extracted))),
    record.figures.length && section("Figures", element("ul", "figures", ...record.figures.map(figure))),
    alerts(row),
    timings(record),
    facts(record),
  ];
}

const section = (title, ...content) => element("section", "", element("h3", "", title), ...content);

function prose(tag, className, ...children) {
  const node = element(tag, className, ...children);
  node.dir = "auto";
  return node;
}

function supersededWarning(newer, onSelect) {
  const button = newer && element("button", "", "Open it");
  if (button) button.addEventListener("click", () => onSelect(newer));
  return element("p", "warning", "A newer version has replaced this one.", button);
}

function headlines(record) {
  const ours = element(
    "section",
    "",
    element("h3", "", "Our headline ", originMark(record)),
    prose("h2", "", record.headline),
  );
  const wire = section("The wire's", prose("p", "wire-headline", record.wire_headline ?? "(none)"));
  return element("div", "headlines", ours, wire);
}

function figure({ text, value, unit }) {
  return element("li", "", element("b", "", text), element("span", "", `${exact(value)} ${unit ?? ""}`.trim()));
}

function alerts(row) {
  const lines = row.alerts.map((alert) => {
    const reasons = Object.entries(alert.matched).map(([condition, values]) => `${condition}: ${values.join(", ")}`);
    if (alert.duplicate_of) reasons.push("a near-copy of an earlier alert");
    const why = alert.retracted ? ["retracted", alert.reason].filter(Boolean).join(": ") : reasons.join("; ");
    return element("p", "matched", alertMark(alert), why);
  });
  return lines.length && section("Alerts", ...lines);
}

function timings({ timings_ms: stages, cached }) {
  const [bar, legend] = [element("div", "stages"), element("p", "legend")];
  for (const [stage, milliseconds] of Object.entries(stages)) {
    const part = element("span", stage);
    part.style.flexGrow = milliseconds * 1000;
    bar.append(part);
    legend.append(
      element("span", stage, `${stage} ${cached && stage === "generate" ? "cached" : duration(milliseconds)}`),
    );
  }
  return section("Timings", bar, legend);
}

function facts(record) {
  const pairs = {
    Story: record.version === null ? record.id : `${record.id}, version ${record.version}`,
    Source: record.source,
    Topics: record.topics.join(", "),
    Urgency: record.urgency,
    Model: record.model,
    Run: record.run_id,
  };
  const given = Object.entries(pairs).filter(([, value]) => value);
  return element(
    "dl",
    "facts",
    ...given.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]),
  );
}
