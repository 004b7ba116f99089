// The keyboard.

import { byId } from "./dom.js";

const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };

export function listenToKeys({ step, togglePause, close }) {
  const [filter, tape] = [byId("filter"), byId("tape")];
  const actionFor = ({ key, target }) => {
    if (target === filter) return ["Enter", "ArrowDown"].includes(key) && (() => move(1));
    if (key === "/") return () => filter.select();
    if (key === "Escape") return close;
    // Buttons and other panes keep their own keys.
    if (target !== tape && target !== document.body && (key === " " || target.closest("#detail, #letters")))
      return null;
    return key === " " ? togglePause : key in STEPS && (() => move(STEPS[key]));
  };
  const move = (places) => {
    tape.focus();
    step(places);
  };
  document.addEventListener("keydown", (event) => {
    const action = !(event.ctrlKey || event.metaKey || event.altKey || byId("login").open) && actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
