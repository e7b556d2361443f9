// The first screen: aim, press Capture, hold still, read the result.

import { html, useState } from "../../vendor/preact-htm.js";
import { PlaceForm, usePlaceDraft } from "../places/form.js";
import { PinLink } from "../places/pin.js";
import { UnderWay } from "../rig/wizard.js";
import { Changes, news, useChanges } from "../scan/changes.js";
import { send } from "../shared/actions.js";
import { ActionButton } from "../shared/fields.js";
import { useLoaded } from "../shared/loading.js";
import { say } from "../shared/messages.js";
import { Result } from "../shared/parts.js";
import { Picture } from "../shared/pictures.js";
import { link } from "../shared/route.js";
import { useMay, useRig } from "../shared/state.js";
import { useStore } from "../shared/store.js";
import { useUnits } from "../shared/units.js";
import { dotted, gradeName, OUTCOMES, origin, outcome, placeName, scanName, title } from "../shared/words.js";
import { Cue, cueFor } from "./cue.js";
import { Joining, useJoined } from "./joining.js";
import { Moves } from "./moves.js";
import { deliver, newPress, press } from "./press.js";
import { Preview } from "./preview.js";
import { LastVisit, ToFind, toFind } from "./revisit.js";

export function CaptureScreen() {
  const state = useRig();
  const mayOperate = useMay("operate");
  const [isAiming, setAiming] = useState(false);
  const [preparing, setPreparing] = useState(null); // A press that waits for the place to be saved.
  const place = usePlaceDraft("/here", state.here);
  const pressed = useStore(press);
  const cue = cueFor(state, preparing ?? pressed);
  const last = useLoaded(state.last_scan && `/scans/${state.last_scan}`);
  const scan = !cue && last.value?.status !== "running" ? last.value : null;
  const changes = useChanges(scan);
  const inspection = useJoined(state);
  const [soughtName, seek] = useState(null);
  const sought = toFind(inspection, state.here).find(({ name }) => name === soughtName);

  const capture = async () => {
    if (press.get().key) return;
    const thisPress = newPress();
    say(null);
    setPreparing(thisPress);
    if (!place.isDirty || (await place.submit())) deliver(thisPress);
    else press.set({ refusal: "The place could not be saved. Save it, and capture again.", lastScan: state.last_scan });
    setPreparing(null);
  };
  const aim = () => {
    press.set({});
    setAiming(!isAiming);
  };
  const mayPress =
    !["still", "unknown"].includes(cue?.kind) && !state.stopping && !place.busy && !state.calibration.step;
  const mayAdopt = mayOperate && scan && !placeName(scan.place) && placeName(state.here.place) && !place.isDirty;
  const adopt = () => send("PATCH", `/scans/${scan.id}`, { body: { place: state.here.place } });

  let stage = html`<${LastPicture} id=${state.last_scan} scan=${scan} changes=${changes} error=${last.error} />`;
  if (isAiming) stage = html`<${Preview} stop=${() => setAiming(false)} />`;
  if (cue) stage = html`<${Cue} ...${cue} />`;
  const beside = sought && !cue && html`<${LastVisit} defect=${sought} />`;
  return html`<div class="split">
    <div class="column"><h1 class="unseen">Scan</h1><div class="stages">${beside}${stage}</div></div>
    <div class="column">
      ${
        mayOperate &&
        html`<div class="trigger">
          <button class="capture" disabled=${!mayPress} onClick=${capture}>Capture</button>
          ${
            cue?.scan
              ? html`<${ActionButton} key=${cue.scan.id} work=${() => send("POST", `/scans/${cue.scan.id}/cancel`)}>Cancel<//>`
              : html`<button disabled=${!mayPress} aria-pressed=${isAiming} onClick=${aim}>Live preview</button>`
          }
        </div>`
      }
      <div class="column side">
        <${UnderWay} />
        <${Joining} inspection=${state.inspection} />
        <${PlaceForm} label="Next place" draft=${place}>
          <p class="faint">Structure and element carry over to each new scan. The spot is cleared.</p>
          ${mayAdopt && html`<${ActionButton} work=${adopt}>Use for ${scanName(scan.id).toLowerCase()}<//>`}
        <//>
        ${mayOperate && !place.isDirty && html`<${PinLink} path="/here" element=${place.element} pin=${state.here.pin} />`}
        <${ToFind} inspection=${inspection} here=${state.here} sought=${sought} seek=${seek} />
        ${
          scan &&
          html`<${Result} scan=${scan} changes=${html`<${Changes} ...${changes} absent=${inspection?.absent} />`}>
            <p class="faint">${title(scan)}<br />${origin(scan)}</p>
            ${scan.captured && html`<a class="button primary" href=${link(`/scans/${scan.id}`)}>Inspect</a>`}
          <//>`
        }
        ${mayOperate && state.health.simulated && html`<${Moves} />`}
      </div>
    </div>
  </div>`;
}

function LastPicture({ id, scan, changes, error }) {
  const units = useUnits();
  let shown = html`<p>Stand the rig on its feet, close the shroud, and press Capture.</p>`;
  if (id && !scan) shown = html`<p>${error?.message ?? `Loading ${scanName(id).toLowerCase()}…`}</p>`;
  if (scan?.captured) {
    shown = html`<${Picture} alt="${scanName(id)}, with what was found" path="/scans/${id}/files/preview.jpg"
      query=${{ units }} version=${JSON.stringify([scan.reviews.length, scan.earlier.length, scan.grade, scan.status])} />`;
  }
  // An open Place form pushes the result out of sight, so the picture bears the verdict too.
  const verdict = scan && dotted(scanName(id), OUTCOMES[outcome(scan)], gradeName(scan.grade), news(changes.rows));
  return html`<div class="stage">${shown}${verdict && html`<span class="pill right">${verdict}</span>`}</div>`;
}
