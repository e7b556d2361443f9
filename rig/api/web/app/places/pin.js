// Where a scan is on its element's drawing, or where the next one will be.

import { html } from "../../vendor/preact-htm.js";
import { useInspection } from "../inspections/loading.js";
import { useChanges } from "../scan/changes.js";
import { Mark } from "../scan/marks.js";
import { send } from "../shared/actions.js";
import { Unsaved, useDraft, useHasDraft } from "../shared/drafts.js";
import { Choice, Figure, Form } from "../shared/fields.js";
import { useLoaded, Waiting } from "../shared/loading.js";
import { Notice } from "../shared/parts.js";
import { goTo, link } from "../shared/route.js";
import { useMay, useRig } from "../shared/state.js";
import { scanName } from "../shared/words.js";
import { ZoomableDrawing } from "./drawing.js";
import { named } from "./form.js";

const NO_PIN = { x: null, y: null, turn_deg: 0 };
const SMALLEST_FRAME_PX = 48; // On the screen. It stands for a frame whose size on the drawing is less, or not known.
const COLOUR = "#5ee6c0";

const draftName = (path, element) => `${path}/pin/${element?.id}`;

// `path` is what holds the pin: a scan, or /here.
export function PinLink({ path, element, pin }) {
  const isUnsaved = useHasDraft(draftName(path, element));
  if (!element?.drawings.length) return null;
  const drawing = element.drawings.find(({ id }) => id === pin?.drawing);
  return html`<a class="button long" href=${link(`${path}/pin`)}>
    <span>${drawing ? `Pinned on ${drawing.title}` : "Pin on a drawing"} ${isUnsaved && html`<${Unsaved} />`}</span>
  </a>`;
}

export function NextPinScreen() {
  const { here, inspection } = useRig();
  return html`<${Pinning} name="the next scan" path="/here" back="/" placed=${here} inspectionId=${inspection?.id} />`;
}

export function ScanPinScreen({ id }) {
  const path = `/scans/${id}`;
  const { value: scan, error } = useLoaded(path);
  const { comparison } = useChanges(scan?.inspection ? null : scan);
  if (!scan) return html`<${Waiting} error=${error} />`;
  return html`<${Pinning} name=${scanName(id).toLowerCase()} path=${path} back=${path} placed=${scan}
    inspectionId=${scan.inspection} ownDefects=${comparison?.defects} />`;
}

function Pinning({ inspectionId, ownDefects = [], ...rest }) {
  const { value: structures, error } = useLoaded("/structures");
  const { inspection } = useInspection(inspectionId, { isAside: true });
  const mayOperate = useMay("operate");
  if (!structures) return html`<${Waiting} error=${error} />`;
  const { place } = rest.placed;
  const element = named(named(structures, place.structure)?.elements, place.element);
  if (!mayOperate || !element?.drawings.length) {
    return html`<${Notice} heading=${mayOperate ? "Its element has no drawing" : "This tablet may only view"}>
      <a class="button" href=${link(rest.back)}>Back</a>
    <//>`;
  }
  const defects = inspection ? [...inspection.defects, ...inspection.absent] : ownDefects;
  return html`<${PinForm} element=${element} defects=${defects} ...${rest} />`;
}

function PinForm({ name, path, back, placed, element, defects }) {
  const { drawings } = element;
  const saved = drawings.some(({ id }) => id === placed.pin?.drawing) ? placed.pin : null;
  const draft = useDraft(draftName(path, element), saved ?? { drawing: drawings[0].id, ...NO_PIN });
  const drawing = drawings.find(({ id }) => id === draft.values.drawing) ?? drawings[0];
  const pin =
    draft.values.x == null ? null : { ...draft.values, drawing: drawing.id, turn_deg: draft.values.turn_deg ?? 0 };
  const put = async (pin) => (await draft.save(() => send("PATCH", path, { body: { pin } }))) && goTo(back);
  const leave = () => {
    draft.discard();
    goTo(back);
  };
  return html`<div class="split">
    <div class="column">
      <${ZoomableDrawing} drawing=${drawing} defects=${defects} caption="Tap the middle of ${name}" onTap=${([x, y]) => draft.set({ x, y })}
        more=${(zoom) => pin && html`<${Frame} pin=${pin} drawing=${drawing} scan=${placed} zoom=${zoom} />`} />
    </div>
    <div class="column side">
      <${Form} class="card" aria-label="Pin" onSubmit=${() => put(pin)}>
        <h1>Pin ${name} on ${element.name}</h1>
        ${
          drawings.length > 1 &&
          html`<${Choice} label="Drawing" options=${drawings.map(({ id, title }) => [id, title])} value=${drawing.id}
            onChange=${(id) => draft.set({ drawing: id, x: null, y: null })} />`
        }
        <div class="row">
          <${Figure} label="Turn, ° clockwise" least=${-360} most=${360} ...${draft.field("turn_deg")} />
          <button type="button" onClick=${() => draft.set({ turn_deg: (draft.values.turn_deg + 90) % 360 })}>Quarter turn</button>
        </div>
        <div class="row">
          <button class="primary grow" disabled=${draft.busy || !pin}>${draft.busy ? "Saving…" : "Save"}</button>
          ${saved && html`<button type="button" disabled=${draft.busy} onClick=${() => put(null)}>Unpin</button>`}
          <button type="button" class="grow" disabled=${draft.busy} onClick=${leave}>Cancel</button>
        </div>
        <p class="faint">The point of the frame is the top of the picture. Scans that overlap this one need no pin.</p>
      <//>
    </div>
  </div>`;
}

function Frame({ pin, drawing, scan: { width_px = 3, height_px = 2, mm_per_px }, zoom }) {
  const trueWidth = mm_per_px && drawing.width_mm ? (width_px * mm_per_px * drawing.width_px) / drawing.width_mm : 0;
  const x = Math.max(trueWidth, SMALLEST_FRAME_PX / zoom) / 2;
  const y = (x * height_px) / width_px || x;
  const outline = [
    [-x, -y],
    [-x / 3, -y],
    [0, -y - x / 2],
    [x / 3, -y],
    [x, -y],
    [x, y],
    [-x, y],
  ];
  return html`<g class="pin" transform="translate(${pin.x * drawing.width_px} ${pin.y * drawing.height_px}) rotate(${pin.turn_deg})">
    <${Mark} points=${outline} closed bold colour=${COLOUR} />
  </g>`;
}
