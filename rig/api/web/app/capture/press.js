// One press of Capture, from the finger until the rig's state tells of it. It outlives a reload.

import { newKey } from "../shared/actions.js";
import { request } from "../shared/http.js";
import { say } from "../shared/messages.js";
import { insist, refresh, rig, rigClockS } from "../shared/state.js";
import { keptStore } from "../shared/store.js";

const DEADLINE_S = 5; // Any later, the rig may stand somewhere else.
const NOTHING_SCANNED = [409, 503, 507]; // The rig gives these only after it has looked for the key.

// Empty; or { key, byS } while its fate is unknown; or { refusal, lastScan } if it scanned nothing.
export const press = keptStore("press", {});

export const newPress = () => ({ key: newKey(), byS: rigClockS() + DEADLINE_S });

export function resumePress() {
  if (press.get().key) deliver(press.get());
}

export async function deliver({ key, byS }) {
  press.set({ key, byS });
  const isSettled = () => press.get().key !== key;
  const settle = (fate) => isSettled() || press.set(fate);
  const unsubscribe = rig.subscribe(
    ({ running }) => running?.some((scan) => scan.idempotency_key === key) && settle({}),
  );
  const attempt = (silenceMs) =>
    request("POST", "/scans", { query: { here: true, by_s: byS }, headers: { "Idempotency-Key": key }, silenceMs });

  const error = await insist(attempt, isSettled).then(
    () => null,
    (error) => error,
  );
  await refresh();
  unsubscribe();
  if (NOTHING_SCANNED.includes(error?.status)) return settle({ refusal: error.message, lastScan: rig.get().last_scan });
  if (error && !isSettled()) say(error.message);
  settle({});
}
