// One scan: its picture, its defects, and what can be done with it.

import { html, useState } from "../../vendor/preact-htm.js";
import { Restore } from "../history/trash.js";
import { Frozen, Membership, useMembership } from "../inspections/membership.js";
import { PlaceForm, usePlaceDraft } from "../places/form.js";
import { PinLink } from "../places/pin.js";
import { send } from "../shared/actions.js";
import { Exports } from "../shared/exports.js";
import { ActionButton } from "../shared/fields.js";
import { useLoaded, Waiting } from "../shared/loading.js";
import { Notice, Result } from "../shared/parts.js";
import { Picture } from "../shared/pictures.js";
import { link } from "../shared/route.js";
import { useMay, useRig } from "../shared/state.js";
import { origin, scanName, title } from "../shared/words.js";
import { AddDefect, useAddition } from "./add.js";
import { Changes, useChanges } from "./changes.js";
import { Defects } from "./defects.js";
import { Inspector } from "./inspector.js";
import { GiveScale, Scale, useScaling } from "./scale.js";

export function ScanScreen({ id, query }) {
  const { value: scan, error } = useLoaded(`/scans/${id}`);
  if (error) return html`<${Missing} id=${id} error=${error} />`;
  return scan ? html`<${Scan} scan=${scan} entry=${query.entry} />` : html`<${Waiting} />`;
}

function Scan({ scan, entry }) {
  const path = `/scans/${scan.id}`;
  const damage = useRig().damaged[scan.id];
  const membership = useMembership(scan);
  const { isFrozen } = membership;
  const mayChange = useMay("operate") && !isFrozen;
  const place = usePlaceDraft(path, scan);
  const addition = useAddition(scan);
  const scaling = useScaling(scan);
  const [selected, select] = useState(entry); // The id of one member of an entry.
  const [hidden, setHidden] = useState({ "Look-alikes": true });
  const changes = useChanges(scan);
  const grown = changes.rows.flatMap(({ where }) => where);
  const entries = scan.entries.filter((entry) => entry.standing !== "look-alike" || !hidden["Look-alikes"]);
  const drawing = mayChange ? (addition.drawing ?? scaling.drawing) : null;
  const form = addition.drawing
    ? html`<${AddDefect} scan=${scan} draft=${addition.draft} />`
    : html`<${GiveScale} scan=${scan} draft=${scaling.draft} />`;

  const picture = scan.verdict
    ? html`<${Inspector} ...${{ scan, selected, select, hidden, setHidden, grown, drawing }} />`
    : html`<${PlainPicture} scan=${scan} />`;
  const findings = html`
    <div><h1>${title(scan)}</h1><p class="faint">${origin(scan)}</p></div>
    ${damage && html`<p class="problem" role="status">${damage}</p>`}
    <${Frozen} inspection=${membership.own} />
    <${Result} scan=${scan} changes=${html`<${Changes} ...${changes} />`}>
      ${mayChange && html`<${NextStep} scan=${scan} />`}
    <//>
    <${Defects} ...${{ scan, entries, selected, select, changes, mayChange, isFrozen }} />
    ${mayChange && scan.verdict && html`<button onClick=${() => addition.draft.set({ points: [] })}>Add a defect</button>`}
    ${scan.imported && scan.verdict && html`<${Scale} scan=${scan} mayChange=${mayChange} draft=${scaling.draft} />`}
    <${PlaceForm} label="Place" draft=${place} isFrozen=${isFrozen} />
    ${mayChange && !place.isDirty && html`<${PinLink} path=${path} element=${place.element} pin=${scan.pin} />`}
    <${Membership} scan=${scan} mayChange=${mayChange} ...${membership} />
    ${scan.verdict && html`<section class="card"><h2>Export</h2><${Exports} of=${{ scan: scan.id }} /></section>`}
    ${mayChange && scan.status !== "running" && html`<${Delete} id=${scan.id} />`}`;
  return html`<div class="split">
    <div class="column">${picture}</div>
    <div class="column side" key=${drawing ? "form" : "findings"} role="region" aria-label="Findings" tabindex="0">
      ${drawing ? form : findings}
    </div>
  </div>`;
}

function PlainPicture({ scan }) {
  let shown = html`<${Picture} alt="The scan, which has not been analysed" path="/scans/${scan.id}/files/preview.jpg" />`;
  if (!scan.captured) shown = html`<p>The capture did not finish, so there is no picture.</p>`;
  if (scan.status === "running") shown = html`<p>${scan.captured ? "Analysing…" : "Capturing…"}</p>`;
  return html`<div class="stage">${shown}</div>`;
}

function NextStep({ scan: { id, status, captured } }) {
  if (status === "done") return null;
  if (status === "running") {
    return html`<${ActionButton} key="cancel" work=${() => send("POST", `/scans/${id}/cancel`)}>Cancel<//>`;
  }
  if (!captured) return html`<a class="button primary" href=${link("/")}>Capture it again</a>`;
  return html`<${ActionButton} class="primary" work=${() => send("POST", `/scans/${id}/analysis`)}>Analyse it<//>`;
}

const Delete = ({ id }) =>
  html`<${ActionButton} busyLabel="Deleting…" work=${() => send("DELETE", `/scans/${id}`)}>Delete scan<//>`;

// A deleted scan keeps its address, so Restore is there after Back, after a reload, and on every tablet.
function Missing({ id, error }) {
  const damage = useRig().damaged[id];
  const mayOperate = useMay("operate");
  const trash = useLoaded("/trash");
  if (!trash.value) return html`<${Waiting} error=${trash.error} />`;
  const back = html`<a class="button" href=${link("/scans")}>Go to History</a>`;
  if (trash.value.includes(id)) {
    return html`<${Notice} heading="${scanName(id)} is in the trash">
      ${mayOperate && html`<${Restore} class="primary" id=${id} />`}${back}
    <//>`;
  }
  return html`<${Notice} heading=${damage ? `${scanName(id)} is damaged` : "This scan cannot be shown"}>
    <p>${damage ?? error.message}</p>
    ${damage && mayOperate && html`<${Delete} id=${id} />`}${back}
  <//>`;
}
