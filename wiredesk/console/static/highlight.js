// Marks the summary's sentences in the body.

import { element } from "./dom.js";

/** Sentences are found by their text. Offsets would not do: Python counts code points, and JavaScript UTF-16 units. */
export function highlighted(body, summary) {
  const pieces = [];
  let done = 0;
  const inOrder = [...summary].sort((one, other) => body.indexOf(one) - body.indexOf(other));
  for (const sentence of inOrder) {
    const start = body.indexOf(sentence, done);
    if (start < 0) continue;
    pieces.push(body.slice(done, start), element("mark", "", sentence));
    done = start + sentence.length;
  }
  return [...pieces, body.slice(done)];
}
