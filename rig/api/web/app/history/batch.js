// Sending many photos, one at a time. It goes on while other screens are shown, and across any gap in the Wi-Fi.

import { newKey } from "../shared/actions.js";
import { NoAnswer, pause, Refusal, request } from "../shared/http.js";
import { read } from "../shared/loading.js";
import { insist, isLive } from "../shared/state.js";
import { createStore } from "../shared/store.js";

const SILENCE_MS = 15_000; // The rig opens each file before it answers.
const RESTART_MS = 2000;
const [TOO_LARGE, UNAVAILABLE] = [413, 503];
const UNREADABLE = "It cannot be read. Check that it is still on this tablet, and choose it again.";

// Each row has the `input` that names it. Once it is sent it has the rig's `fate`, and a `scan` or a `reason`.
// `stoppedBy` says why the rest are not being sent.
export const batch = createStore({ rows: [], isSending: false });
export const isUnsent = (row) => !row.fate;

let chosen; // What JSON cannot hold: the files, and the means to stop.
const change = (fields) => batch.set({ ...batch.get(), ...fields });

addEventListener("beforeunload", (event) => batch.get().isSending && event.preventDefault());

// `fields` go with each file.
export async function startBatch(files, fields) {
  const body = { names: files.map((file) => file.name) };
  const sort = (silenceMs) => request("POST", "/scans/import/parts", { body, silenceMs });
  const parts = await insist(sort, () => !isLive());
  chosen = { files, fields, key: newKey(), results: Promise.resolve() };
  const rows = parts.map(({ left_out, ...part }) =>
    left_out ? { ...part, fate: "left_out", reason: left_out } : part,
  );
  batch.set({ rows, isSending: false });
}

export const stopSending = () => chosen.sending.abort();

export async function sendTheRest() {
  const ours = chosen;
  ours.sending = new AbortController();
  const setRow = (index, fields) =>
    ours === chosen &&
    change({ rows: batch.get().rows.map((row, at) => (at === index ? { ...row, ...fields } : row)) });
  change({ isSending: true, stoppedBy: null });
  try {
    for (const [index, row] of batch.get().rows.entries()) {
      if (!isUnsent(row)) continue;
      const { fate, reason, scan } = await sent(row, `${ours.key}-${index}`);
      setRow(index, { fate, reason, scan: scan && shown(scan) });
      if (scan?.status !== "running") continue;
      // The rig analyses them in this order, so one request at a time waits for them all.
      ours.results = ours.results.then(async () => ours === chosen && setRow(index, await resultOf(scan.id)));
    }
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof NoAnswer)) throw error;
    change({ stoppedBy: error instanceof Refusal ? error.message : null });
  } finally {
    change({ isSending: false });
  }
}

const shown = ({ id, status, standing_verdict, grade, error }) => ({ id, status, standing_verdict, grade, error });

async function sent(row, key) {
  const { files, fields, sending } = chosen;
  const body = new FormData();
  for (const place of row.files) body.append("files", files[place]);
  for (const [name, value] of Object.entries(fields)) if (value) body.append(name, value);
  const options = { query: { each: true }, body, headers: { "Idempotency-Key": key }, signal: sending.signal };
  const attempt = async (silenceMs) => {
    // To a request, a file that has gone looks just like a rig that does not answer.
    await Promise.all(row.files.map((place) => files[place].slice(0, 1).arrayBuffer()));
    return request("POST", "/scans/import", { ...options, silenceMs });
  };
  try {
    return (await insist(attempt, () => sending.signal.aborted, SILENCE_MS)).items[0];
  } catch (error) {
    if (error instanceof DOMException) return { fate: "refused", reason: UNREADABLE };
    if (error.status === TOO_LARGE) return { fate: "refused", reason: error.message };
    throw error;
  }
}

async function resultOf(id) {
  while (true) {
    try {
      return { scan: shown(await read(`/scans/${id}`, { query: { wait: true }, silenceMs: SILENCE_MS })) };
    } catch (error) {
      if (error.status !== UNAVAILABLE) return { scan: null, reason: error.message };
      await pause(RESTART_MS); // The rig analyses it when it has started again.
    }
  }
}
