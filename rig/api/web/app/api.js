// Calls to the rig, and its stream of events.

export const BASE = "/api/v1";
const SILENCE_MS = 3500; // The rig sends a heartbeat every 1.5 s.

export function url(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== "" && value != null);
  return BASE + path + (given.length ? `?${new URLSearchParams(given)}` : "");
}

export async function call(method, path, { query, body, headers = {} } = {}) {
  const json = body !== undefined && !(body instanceof FormData);
  const options = {
    method,
    headers: json ? { ...headers, "Content-Type": "application/json" } : headers,
    body: json ? JSON.stringify(body) : body,
  };
  const response = await fetch(url(path, query), options).catch(() => {
    throw new Error("The rig does not answer. Check that this tablet is on its Wi-Fi.");
  });
  const answer = response.status === 204 ? null : await response.json().catch(() => ({}));
  if (response.ok) return answer;
  const error = new Error(answer.detail ?? `The rig answered ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

// After a tablet sleeps its stream can be dead with no error, so silence is taken for death.
export function listen(onEvent, onConnection) {
  let source;
  let heardAt;
  const connect = () => {
    source?.close();
    heardAt = Date.now();
    source = new EventSource(url("/events"));
    source.addEventListener("open", () => onConnection(true));
    source.addEventListener("heartbeat", () => {
      heardAt = Date.now();
    });
    source.addEventListener("message", ({ data }) => {
      heardAt = Date.now();
      onEvent(JSON.parse(data));
    });
  };
  connect();
  const watch = setInterval(() => {
    if (Date.now() - heardAt < SILENCE_MS) return;
    onConnection(false);
    connect();
  }, 500);
  return () => {
    clearInterval(watch);
    source.close();
  };
}
