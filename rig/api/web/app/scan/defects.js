// A scan's entries: their figures, and how they have changed.

import { html, useEffect, useRef } from "../../vendor/preact-htm.js";
import { Unsaved, useHasDraft } from "../shared/drafts.js";
import { Figures, Remarks } from "../shared/parts.js";
import { Plot } from "../shared/plot.js";
import { useMay } from "../shared/state.js";
import { depth, size, useUnits, widest, width, within } from "../shared/units.js";
import { dotted, gradeName } from "../shared/words.js";
import { Review, reviewDraftName } from "./review.js";

const REVIEWS = { confirm: "confirmed", reject: "rejected", add: "added" };

const name = ({ kind, members }) => (kind === "speck" && members.length > 1 ? `${members.length} specks` : kind);

// The figure that the grade goes by, if there is one.
function measure(entry, units) {
  const figures = {
    Widest: widest(entry, units),
    "Median width": width(entry, units),
    Depth: depth(entry, units),
    Area: size(entry.area_mm2, units, 0, 2),
  };
  return Object.entries(figures)
    .find(([, figure]) => figure)
    ?.join(" ");
}

export function Defects({ entries, ...rest }) {
  if (!entries.length) return null;
  return html`<ul class="list" aria-label="Defects">
    ${entries.map((entry) => html`<${Row} key=${entry.id} entry=${entry} ...${rest} />`)}
  </ul>`;
}

function Row({ scan, entry, selected, select, comparison }) {
  const [units, mayOperate, row] = [useUnits(), useMay("operate"), useRef()];
  const isUnsaved = useHasDraft(reviewDraftName(scan, entry));
  const isOpen = entry.members.includes(selected);
  useEffect(() => {
    if (isOpen) row.current.scrollIntoView({ block: "nearest" });
  }, [isOpen]);
  const changes = comparison?.changes?.filter(({ crack }) => entry.members.includes(scan.cracks[crack]?.id)) ?? [];
  const growth = new Set(changes.map(({ state }) => state).filter((state) => ["new", "grown"].includes(state)));
  const state = entry.standing === "open" ? "open" : REVIEWS[entry.review];
  return html`<li class="list" ref=${row}>
    <button class="defect" aria-expanded=${isOpen} onClick=${() => select(isOpen ? null : entry.id)}>
      <span>${entry.id} ${name(entry)} ${isUnsaved && html`<${Unsaved} />`}</span>
      <span>${gradeName(entry.grade)}</span>
      <span>${dotted(measure(entry, units), state, ...growth)}</span>
    </button>
    ${
      isOpen &&
      html`<div class="card">
        <${Detail} scan=${scan} entry=${entry} piece=${selected} comparison=${comparison}>
          ${mayOperate ? html`<${Review} scan=${scan} entry=${entry} piece=${selected} />` : entry.note && html`<p>${entry.note}</p>`}
        <//>
      </div>`
    }
  </li>`;
}

// The figures are the whole entry's. The plots are of the piece that was tapped.
function Detail({ scan, entry, piece, comparison, children }) {
  const units = useUnits();
  const index = scan.cracks.findIndex(({ id }) => id === piece);
  const change = comparison?.changes?.find(({ crack }) => crack === index);
  const figures = {
    Length: size(entry.length_mm, units, 0),
    Pieces: entry.members.length > 1 ? entry.members.length : null,
    Widest: widest(entry, units),
    "Median width": entry.width_uncertainty_mm == null || entry.width_is_lower_bound ? null : width(entry, units),
    Step: within(entry.step_mm || null, entry.step_uncertainty_mm, units, 1),
    "Pattern spacing": size(entry.spacing_mm, units, 0),
    Depth: depth(entry, units),
    Across: size(entry.across_mm, units, 0),
    Area: size(entry.area_mm2, units, 0, 2),
    Volume: size(entry.volume_mm3, units, 0, 3),
    "Wider by": size(change?.widened_mm, units),
    "Longer by": size(change?.lengthened_mm, units, 0),
  };
  const remarks = [...entry.remarks, entry.grade?.reason, entry.by && `Reviewed by ${entry.by}.`];
  const sightings = comparison?.history?.[index]?.filter((each) => each.width_mm != null) ?? [];
  const day = (each) => new Date(each.at).toLocaleDateString();
  return html`
    <${Figures} of=${figures} />
    <${Remarks} of=${remarks} />
    ${change?.state === "unchanged" && html`<p class="faint">Unchanged since the last visit, within the uncertainty.</p>`}
    ${children}
    ${scan.cracks[index]?.widths_px.length > 1 && html`<${WidthProfile} crack=${scan.cracks[index]} mmPerPx=${scan.mm_per_px} />`}
    ${
      sightings.length > 1 &&
      html`<${Plot} label="Width over time" dots format=${(mm) => size(mm, units)} ends=${[day(sightings[0]), day(sightings.at(-1))]}
        rows=${sightings.map((each) => [Date.parse(each.at), each.width_mm, each.width_uncertainty_mm]).sort((one, other) => one[0] - other[0])} />`
    }`;
}

function WidthProfile({ crack, mmPerPx }) {
  const units = useUnits();
  let along = 0;
  const rows = crack.points.map(([x, y], index) => {
    const [lastX, lastY] = crack.points[Math.max(0, index - 1)];
    along += Math.hypot(x - lastX, y - lastY);
    return [along, crack.widths_px[index] * (mmPerPx ?? 1), crack.width_uncertainty_mm ?? 0];
  });
  const format = (value) => (mmPerPx ? size(value, units) : `${value.toFixed(1)} px`);
  const end = size(crack.length_mm, units, 0) ?? `${Math.round(along)} px`;
  return html`<${Plot} label="Width along ${crack.id}" rows=${rows} format=${format} ends=${["0", end]} />`;
}
