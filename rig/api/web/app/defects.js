// A scan's defects: their figures, how they have changed, and a person's word on each.

import { html, useState } from "../vendor/preact-htm.js";
import { Choice, Figures, Plot } from "./parts.js";
import { useRig } from "./state.js";
import { size, width, within } from "./words.js";

const KINDS = ["crack", "spall", "exposed rebar", "rust", "efflorescence", "hollow sound"];
const capital = (word) => word[0].toUpperCase() + word.slice(1);

export function defectsOf(scan) {
  const lastWord = new Map(scan.reviews.map((review) => [String(review.points), review]));
  const added = [...lastWord.values()].filter((review) => review.decision === "add");
  const suspects = scan.flags
    .filter((flag) => !flag.confirmed)
    .map(({ box: [x, y, across, down], label }, index) => {
      const points = [
        [x + 1, y + 1],
        [x + across - 2, y + 1],
        [x + across - 2, y + down - 2],
        [x + 1, y + down - 2],
      ];
      return { name: `Q${index + 1}`, kind: "suspect", label, points, review: lastWord.get(String(points))?.decision };
    });
  return [
    ...scan.cracks.map((crack, index) => ({ ...crack, index, name: `C${index + 1}`, kind: "crack" })),
    ...scan.spalls.map((spall, index) => ({ ...spall, name: `S${index + 1}`, kind: "spall", points: spall.outline })),
    ...suspects,
    ...added.map((review, index) => ({ ...review, name: `A${index + 1}`, added: true })),
  ].map((defect) => ({ ...defect, note: lastWord.get(String(defect.points))?.note }));
}

function headline(defect, change, units) {
  const measure = defect.width_px != null ? width(defect, units) : size(defect.depth_mm, units, 1)?.concat(" deep");
  const state = { confirm: "confirmed", reject: "rejected" }[defect.review] ?? (defect.relief === false && "flat");
  return [measure, state, ["new", "grown"].includes(change?.state) && change.state].filter(Boolean).join(" · ");
}

export function Defects({ scan, defects, selected, select, comparison, review }) {
  const { units } = useRig();
  if (!defects.length) return null;
  return html`<ul class="list" aria-label="Defects">
    ${defects.map((defect) => {
      const change = comparison?.changes?.find(({ crack }) => crack === defect.index);
      const open = defect.name === selected;
      return html`<li key=${defect.name} class="list">
        <button class="defect" aria-pressed=${open} onClick=${() => select(open ? null : defect.name)}>
          <span>${defect.name} ${defect.kind}</span><span>${headline(defect, change, units)}</span>
        </button>
        ${open && html`<${Detail} scan=${scan} defect=${defect} change=${change} history=${comparison?.history?.[defect.index]} review=${review} />`}
      </li>`;
    })}
  </ul>`;
}

function Detail({ scan, defect, change, history, review }) {
  const { units } = useRig();
  const [note, setNote] = useState(defect.note ?? "");
  const kind = defect.kind === "suspect" ? (defect.label === "spalling" ? "spall" : "crack") : defect.kind;
  const decide = (decision) => review({ decision, kind, points: defect.points, note });
  const figures = {
    Length: size(defect.length_mm, units, 0),
    Widest: size(defect.max_width_mm, units),
    Spacing: size(defect.spacing_mm, units, 0),
    Depth: within(defect.depth_mm, defect.depth_uncertainty_mm, units, 1),
    Area: size(defect.area_mm2, units, 0, 2),
    Volume: size(defect.volume_mm3, units, 0, 3),
    Grade: defect.grade?.name,
    "Wider by": size(change?.widened_mm, units),
    "Longer by": size(change?.lengthened_mm, units, 0),
  };
  const sightings = history?.filter((each) => each.width_mm != null) ?? [];
  const day = (each) => new Date(each.at).toLocaleDateString();
  return html`<div class="card">
    ${defect.kind === "suspect" ? html`<p>The model suspects a ${kind} in this box. If it is right, add the defect.</p>` : html`<${Figures} of=${figures} />`}
    ${change?.state === "unchanged" && html`<p class="faint">Unchanged since the last visit, within the uncertainty.</p>`}
    ${defect.widths_px?.length > 1 && html`<${WidthProfile} crack=${defect} mmPerPx=${scan.mm_per_px} />`}
    ${
      sightings.length > 1 &&
      html`<${Plot} label="Width over time" dots format=${(mm) => size(mm, units)} ends=${[day(sightings[0]), day(sightings.at(-1))]}
        rows=${sightings.map((each) => [Date.parse(each.at), each.width_mm, each.width_uncertainty_mm]).sort((one, other) => one[0] - other[0])} />`
    }
    <label>Note <input maxlength="2000" value=${note} onInput=${(event) => setNote(event.target.value)} /></label>
    <div class="row">
      ${!defect.added && defect.kind !== "suspect" && html`<button class="grow" onClick=${() => decide("confirm")}>Confirm</button>`}
      <button class="grow" onClick=${() => decide("reject")}>${defect.added ? "Remove" : "Reject"}</button>
    </div>
  </div>`;
}

function WidthProfile({ crack, mmPerPx }) {
  const { units } = useRig();
  let along = 0;
  const rows = crack.points.map(([x, y], index) => {
    const [lastX, lastY] = crack.points[Math.max(0, index - 1)];
    along += Math.hypot(x - lastX, y - lastY);
    return [along, crack.widths_px[index] * (mmPerPx ?? 1), crack.width_uncertainty_mm ?? 0];
  });
  const format = (value) => (mmPerPx ? size(value, units) : `${value.toFixed(1)} px`);
  const end = size(crack.length_mm, units, 0) ?? `${Math.round(along)} px`;
  return html`<${Plot} label="Width along the crack" rows=${rows} format=${format} ends=${["0", end]} />`;
}

export function AddDefect({ drawn, setDrawn, review }) {
  const [kind, setKind] = useState(KINDS[0]);
  const [note, setNote] = useState("");
  if (!drawn) return html`<button onClick=${() => setDrawn([])}>Add a defect</button>`;
  const save = async () => {
    await review({ decision: "add", kind, note, points: drawn });
    setDrawn(null);
    setNote("");
  };
  return html`<section class="card">
    <h2>Add a defect</h2>
    <p class="faint">Tap where it is: along a crack, round a spall, or once for anything else.</p>
    <${Choice} label="Kind" value=${kind} options=${Object.fromEntries(KINDS.map((each) => [each, capital(each)]))} onChange=${setKind} />
    <label>Note <input maxlength="2000" value=${note} onInput=${(event) => setNote(event.target.value)} /></label>
    <div class="row">
      <button class="primary grow" disabled=${drawn.length < ({ crack: 2, spall: 3 }[kind] ?? 1)} onClick=${save}>Save</button>
      <button class="grow" onClick=${() => setDrawn(null)}>Cancel</button>
    </div>
  </section>`;
}
