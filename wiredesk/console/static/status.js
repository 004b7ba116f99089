// Says when the tape is not the whole truth: the connection's state, and what was skipped.

import { byId, setText } from "./dom.js";
import { counted } from "./format.js";

const STATES = {
  connecting: "Connecting",
  connected: "Connected",
  "no-kafka": "Kafka does not answer",
  disconnected: "Disconnected, retrying",
};

let skipped = 0;

export function showConnection(state) {
  byId("connection").dataset.state = document.body.dataset.connection = state;
  setText(byId("connection"), STATES[state]);
}

export function showSkipped({ count, withdrawals_lost: cleared }) {
  skipped += count ?? 0;
  const what =
    count === null
      ? "The stream began anew."
      : `${counted(skipped, "record was", "records were")} skipped here to keep up, perhaps corrections too. The pipeline is not affected.`;
  setText(byId("notice-text"), cleared ? `${what} The tape was cleared, as a withdrawal may have been missed.` : what);
  byId("notice").hidden = false;
}

export function dismissSkipped() {
  skipped = 0;
  byId("notice").hidden = true;
}
