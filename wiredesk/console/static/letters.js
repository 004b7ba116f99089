// Lists the dead letters.

import { byId, element, setText } from "./dom.js";
import { moment, whole } from "./format.js";
import { mark } from "./marks.js";

const MOST_LETTERS = 200;

let drawn = "";

export function drawLetters(letters, filter) {
  setText(byId("dead-count"), letters.length ? `${letters.length}${letters.length < MOST_LETTERS ? "" : "+"}` : "");
  const state = JSON.stringify([filter, letters.map(({ id, original }) => [id, original.length])]);
  if (state === drawn) return;
  drawn = state;
  const terms = filter.toLowerCase().split(/\s+/);
  const nodes = letters
    .map(letterElement)
    .filter((node) => terms.every((term) => node.textContent.toLowerCase().includes(term)));
  const nothing = letters.length ? "No dead letter matches." : "No dead letters.";
  byId("letters").replaceChildren(...(nodes.length ? nodes : [element("p", "empty", nothing)]));
}

function letterElement({ id, reason, detail, stage, source, failed_at, original, size }) {
  const bytes = Uint8Array.from(atob(original.replaceAll("-", "+").replaceAll("_", "/")), (one) => one.charCodeAt(0));
  const input = new TextDecoder().decode(bytes) + (bytes.length < size ? "…" : "");
  const facts = [moment(failed_at), stage, source, `${whole(size)} bytes`, id, size && !original && "input not shown"];
  return element(
    "article",
    "letter",
    element("p", "", mark("withdrawn", reason.replace("_", " ")), " ", detail),
    element("p", "note", facts.filter(Boolean).join(" · ")),
    original && element("pre", "", input),
  );
}
