// Talks to the server. The token travels only in a header, so it reaches no log, and no other site can send it.

const TOKEN = "wiredesk-token";

export class NeedsToken extends Error {}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const keepToken = (token) => sessionStorage.setItem(TOKEN, token);

export async function get(path, signal, headers = {}) {
  const authorization = hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {};
  const response = await fetch(path, { signal, headers: { ...headers, ...authorization } });
  if (response.status === 401) throw new NeedsToken();
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const getJson = async (path, signal) => (await get(path, signal)).json();

/** Batches of server-sent events. EventSource could send no header, and would queue without bound. */
export async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const frames = (rest + chunk.value).split("\n\n");
    rest = frames.pop();
    yield frames.map(fieldsOf).filter((fields) => fields.data);
  }
}

function fieldsOf(frame) {
  const fields = {};
  for (const line of frame.split("\n")) {
    const colon = line.indexOf(": ");
    fields[line.slice(0, colon)] = line.slice(colon + 2);
  }
  return fields;
}
