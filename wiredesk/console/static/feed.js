// Keeps one lane's event stream open, and resumes it after a break.

import { NeedsToken, eventsOf, get, getJson } from "./api.js";

const HISTORY = 3000;
const RETRY_MS = 1000;
const SILENCE_MS = 8000; // The server speaks every second.

export async function follow(lane, listener, stopped) {
  let lastId = null;
  while (!stopped.aborted) {
    const broken = new AbortController();
    const signal = AbortSignal.any([stopped, broken.signal]);
    let heard = Date.now();
    const watchdog = setInterval(() => Date.now() - heard > SILENCE_MS && broken.abort(), 1000);
    try {
      const stats = await getJson(`stats?lane=${lane}`, signal);
      const resume = lastId ? { "Last-Event-ID": lastId } : {};
      const response = await get(`events?lane=${lane}&history=${HISTORY}`, signal, resume);
      listener.connected(stats);
      for await (const events of eventsOf(response)) {
        if (stopped.aborted) break;
        heard = Date.now();
        for (const { id, event, data } of events) {
          listener.event(event, JSON.parse(data), data.length);
          lastId = id ?? lastId;
        }
      }
    } catch (error) {
      if (error instanceof NeedsToken) await listener.needsToken();
      else if (!stopped.aborted) console.warn("The event stream broke:", error.message);
    } finally {
      clearInterval(watchdog);
      broken.abort();
    }
    if (!stopped.aborted) listener.disconnected();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
