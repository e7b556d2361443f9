// A passing message. It has a row of its own at the foot of the page, so it covers nothing.

import { html } from "../../vendor/preact-htm.js";
import { createStore, useStore } from "./store.js";

const SHOWN_MS = 15_000;
const message = createStore(null);
let timer;

export function say(text) {
  message.set(text);
  clearTimeout(timer);
  timer = setTimeout(() => message.set(null), SHOWN_MS);
}

export function Message() {
  const text = useStore(message);
  return text && html`<footer><p role="alert">${text}</p><button onClick=${() => say(null)}>Close</button></footer>`;
}
