// Wires the feed, the tape and the controls together.

import { getJson } from "./api.js";
import { Charts } from "./charts.js";
import { drawDetail } from "./detail.js";
import { byId, choice, setText } from "./dom.js";
import { follow } from "./feed.js";
import { counted } from "./format.js";
import { listenToKeys } from "./keys.js";
import { drawLetters } from "./letters.js";
import { askForToken } from "./login.js";
import { dismissSkipped, showConnection, showSkipped } from "./status.js";
import { Tape } from "./tape.js";
import { TapeView } from "./tape_view.js";

const REDRAW_MS = 100; // The first story after a lull is drawn at once, and a flood ten times a second.

const charts = new Charts();
const tapeView = new TapeView(select, draw);
const showLane = choice(byId("lanes"), openLane);
const showView = choice(byId("views"), openView);
let [tape, letters, view, paused] = [new Tape(), [], "all", false];
let leaving = new AbortController();
let [lastDraw, drawIsDue] = [0, false];

function openLane(lane) {
  leaving.abort();
  leaving = new AbortController();
  [tape, letters, paused] = [new Tape(), [], false];
  history.replaceState(null, "", lane === "live" ? location.pathname : `#${lane}`);
  showLane(lane);
  showConnection("connecting");
  dismissSkipped();
  charts.show([]);
  openView(view);
  follow(lane, listenerFor(lane, leaving.signal), leaving.signal);
}

function listenerFor(lane, signal) {
  let letterChanges = null;
  const refreshLetters = async (changes) => {
    if (changes === letterChanges) return;
    letterChanges = changes;
    try {
      ({ letters } = await getJson(`dead-letters?lane=${lane}`, signal));
      drawSoon();
    } catch {
      letterChanges = null; // The next second tries again.
    }
  };
  const handlers = {
    story: (event, size) => tape.addStory(event, size),
    alert: (alert, size) => tape.addAlert(alert, size),
    skipped(gap) {
      if (gap.withdrawals_lost) tape.clear();
      showSkipped(gap);
    },
    stats(sample) {
      charts.add(sample);
      showConnection(sample.lag === null ? "no-kafka" : "connected");
      refreshLetters(sample.dead_letter_changes);
    },
  };
  return {
    connected({ lanes, samples }) {
      byId("lanes").hidden = lanes.length < 2;
      letterChanges = null;
      charts.show(samples);
      showConnection("connected");
    },
    event(kind, data, size) {
      handlers[kind]?.(data, size);
      drawSoon();
    },
    disconnected() {
      showConnection("disconnected");
      drawSoon();
    },
    needsToken: askForToken,
  };
}

function openView(name) {
  view = name;
  showView(view);
  byId("tape-panel").hidden = view === "dead";
  byId("letters").hidden = view !== "dead";
  tape.filter(byId("filter").value, view === "alerts");
  tapeView.scrollToTop();
  draw();
}

function select(row) {
  tape.selected = row;
  draw();
}

function pause(wanted) {
  paused = wanted;
  if (!paused) tapeView.scrollToTop();
  draw();
}

function drawSoon() {
  if (drawIsDue) return;
  drawIsDue = true;
  const drawNow = () => {
    drawIsDue = false;
    draw();
  };
  setTimeout(() => requestAnimationFrame(drawNow), Math.max(0, lastDraw + REDRAW_MS - performance.now()));
}

function draw() {
  lastDraw = performance.now();
  tape.held = paused || tapeView.isScrolled; // What is being read does not move.
  const { shown, selected, revision, held, waiting } = tape;
  tapeView.draw({ shown, selected, revision });
  drawDetail(selected, select);
  drawLetters(letters, view === "dead" ? byId("filter").value : "");
  setText(byId("pause"), held ? "Resume" : "Pause");
  byId("pause").classList.toggle("is-on", held);
  setText(byId("waiting"), `↑ ${counted(waiting, "new story", "new stories")}`);
  byId("waiting").hidden = !waiting;
  setText(byId("tape-empty"), shown.length ? "" : whyEmpty());
}

function whyEmpty() {
  if (tape.waiting) return "The tape is paused.";
  if (!tape.isEmpty) return view === "alerts" && !byId("filter").value ? "No alerts yet." : "No story matches.";
  return document.body.dataset.connection === "disconnected"
    ? "The console cannot be reached."
    : "Waiting for stories.";
}

const togglePause = () => pause(!tape.held);
byId("filter").addEventListener("input", () => openView(view));
byId("pause").addEventListener("click", togglePause);
byId("waiting").addEventListener("click", () => pause(false));
byId("close").addEventListener("click", () => select(null));
byId("dismiss").addEventListener("click", dismissSkipped);
listenToKeys({
  step: (places) => select(tapeView.stepFrom(tape.selected, places)),
  togglePause,
  close: () => select(null),
});
openLane(location.hash === "#replay" ? "replay" : "live");
