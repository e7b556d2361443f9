// Changing something on the rig. However often an action has to be sent, its key makes it count once.

import { useRef, useState } from "../../vendor/preact-htm.js";
import { NoAnswer, Refusal, request } from "./http.js";
import { allLoaded } from "./loading.js";
import { say } from "./messages.js";
import { insist, isLive, refresh } from "./state.js";
import { keptStore } from "./store.js";

const PATIENCE_MS = 20_000; // With the rig out of reach. Any later, an action would take its sender by surprise.
const TRIED_AGAIN_WITHIN_MS = 600_000;

// The rig may have done the last action that got no answer. A second POST would do it twice, so it gets the same key.
const unanswered = keptStore("unanswered", {});

// crypto.randomUUID needs HTTPS, which a rig's own Wi-Fi lacks.
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

function keyFor(method, path, query, body) {
  const action = JSON.stringify([method, path, query, body instanceof FormData ? [...body].map(described) : body]);
  const last = unanswered.get();
  const isTriedAgain = method === "POST" && last.action === action && Date.now() - last.atMs < TRIED_AGAIN_WITHIN_MS;
  unanswered.set({ action, key: isTriedAgain ? last.key : newKey(), atMs: Date.now() });
  return unanswered.get().key;
}

// Gives the rig's answer, once the screen shows what the action did.
// One that `countsOnceAnyway` needs no key. A form's bytes differ at each try, so the rig would take it for another.
export async function send(method, path, { query, body, countsOnceAnyway } = {}) {
  const key = keyFor(method, path, query, body);
  const headers = countsOnceAnyway ? {} : { "Idempotency-Key": key };
  const forget = () => unanswered.get().key === key && unanswered.set({});
  const untilMs = performance.now() + PATIENCE_MS;
  const answer = await insist(
    (silenceMs) => request(method, path, { query, body, headers, silenceMs }),
    () => !isLive() && performance.now() > untilMs,
  ).catch((error) => {
    if (error instanceof Refusal) forget();
    throw error;
  });
  forget();
  await refresh();
  await allLoaded();
  return answer;
}

export function sendPicture(method, path, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) body.append(name, value);
  return send(method, path, { body, countsOnceAnyway: true });
}

const described = ([name, part]) => (part instanceof File ? [part.name, part.size, part.lastModified] : [name, part]);

// Gives [busy, run]. `run(work)` does one piece of work at a time, tells of a failure, and resolves to whether it worked.
export function useAction() {
  const [busy, setBusy] = useState(false);
  const isRunning = useRef(false); // A second tap can come before the button is drawn as disabled.
  const run = async (work) => {
    if (isRunning.current) return false;
    isRunning.current = true;
    setBusy(true);
    say(null);
    try {
      await work();
      return true;
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof NoAnswer)) throw error;
      say(error.message);
      return false;
    } finally {
      isRunning.current = false;
      setBusy(false);
    }
  };
  return [busy, run];
}
