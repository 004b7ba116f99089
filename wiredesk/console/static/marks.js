// The labels that a story carries, on the tape and in its detail.

import { element } from "./dom.js";

const ORIGINS = {
  model: "Written by the model, and checked against the story",
  wire: "The wire's own headline",
  lead: "Cut from the story's first sentence",
};

export const mark = (kind, text = kind) => element("span", `mark ${kind}`, text);

export function stateMarks(row) {
  if (row.withdrawn) return [mark("withdrawn")];
  const kind = row.record.kind;
  return [row.superseded && mark("superseded"), kind !== "story" && mark(kind)].filter(Boolean);
}

export function alertMark({ rule, retracted }) {
  const label = mark(retracted ? "retracted" : "alert", rule);
  label.title = `${retracted ? "Retracted alert" : "Alert"}: ${rule}`;
  return label;
}

export function originMark({ headline_origin: origin }) {
  const label = element("span", `origin ${origin ?? ""}`, origin);
  label.title = ORIGINS[origin] ?? "";
  return label;
}
