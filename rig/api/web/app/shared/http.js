// One request to the rig. It always ends: with an answer, a Refusal, or NoAnswer.

const BASE = "/api/v1";
// These are written for scripts, and name fields and commands.
const UNPAIRED = "This tablet is not paired with the rig.";
const MALFORMED = "The rig cannot take what was entered. Check each field, and try again.";

export class NoAnswer extends Error {
  message = "The rig did not answer. Check the Wi-Fi, and try again. What you typed is kept.";
}

export class Refusal extends Error {
  constructor(status, detail = "The rig could not do that. Try again, and restart the rig if it goes on.") {
    super(status === 401 ? UNPAIRED : /^(body|query|path|header)[.:]/.test(detail) ? MALFORMED : detail);
    this.status = status;
  }
}

export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== "" && value != null);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

// It gives JSON, or with `asFile` a File. The time-out is on silence, so a large upload may take as long as it needs.
export async function request(method, path, { asFile, ...options }) {
  const xhr = await exchange(method, path, options);
  if (xhr.status >= 400) throw new Refusal(xhr.status, (await parsed(xhr.response).catch(() => null))?.detail);
  return asFile ? new File([xhr.response], fileName(xhr), { type: xhr.response.type }) : parsed(xhr.response);
}

// Unlike fetch, XMLHttpRequest tells of an upload's progress.
function exchange(method, path, { query, body, headers = {}, silenceMs, signal }) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(new NoAnswer());
    const xhr = Object.assign(new XMLHttpRequest(), { responseType: "blob" });
    const abort = () => xhr.abort();
    let timer;
    const heard = () => {
      clearTimeout(timer);
      timer = setTimeout(abort, silenceMs);
    };
    xhr.addEventListener("progress", heard);
    xhr.upload.addEventListener("progress", heard);
    xhr.addEventListener("load", () => resolve(xhr));
    xhr.addEventListener("loadend", () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      reject(new NoAnswer());
    });
    signal?.addEventListener("abort", abort);

    const isJson = body !== undefined && !(body instanceof FormData);
    xhr.open(method, BASE + withQuery(path, query));
    for (const [name, value] of Object.entries(headers)) xhr.setRequestHeader(name, value);
    if (isJson) xhr.setRequestHeader("Content-Type", "application/json");
    xhr.send(isJson ? JSON.stringify(body) : body);
    heard();
  });
}

const parsed = async (blob) => (blob?.size ? JSON.parse(await blob.text()) : null);

function fileName(xhr) {
  const disposition = xhr.getResponseHeader("Content-Disposition") ?? "";
  const encoded = disposition.match(/filename\*=utf-8''(.+)/i);
  return encoded ? decodeURIComponent(encoded[1]) : (disposition.match(/filename="(.+)"/)?.[1] ?? "");
}
