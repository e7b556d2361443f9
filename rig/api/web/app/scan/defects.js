// A scan's entries: their figures, and how they have changed.

import { html, useEffect, useRef } from "../../vendor/preact-htm.js";
import { Unsaved, useHasDraft } from "../shared/drafts.js";
import { Figures, Remarks } from "../shared/parts.js";
import { Plot } from "../shared/plot.js";
import { allSizes, mainSize } from "../shared/sizes.js";
import { depth, size, useUnits, widest } from "../shared/units.js";
import { dotted, gradeName } from "../shared/words.js";
import { NEWS } from "./changes.js";
import { Overrides } from "./overrides.js";
import { Review, reviewDraftName } from "./review.js";

const REVIEWS = { confirm: "confirmed", reject: "rejected", add: "added" };

const name = ({ kind, members }) => (kind === "speck" && members.length > 1 ? `${members.length} specks` : kind);

export function Defects({ entries, ...rest }) {
  if (!entries.length) return null;
  return html`<ul class="list" aria-label="Defects">
    ${entries.map((entry) => html`<${Row} key=${entry.id} entry=${entry} ...${rest} />`)}
  </ul>`;
}

function Row({ scan, entry, selected, select, changes, mayChange, isFrozen }) {
  const [units, row] = [useUnits(), useRef()];
  const isUnsaved = useHasDraft(reviewDraftName(scan, entry));
  const isOpen = entry.members.includes(selected);
  useEffect(() => {
    if (isOpen) row.current.scrollIntoView({ block: "nearest" });
  }, [isOpen]);
  const change = changes.rows.find(({ entries }) => entries.includes(entry.id));
  const state = entry.standing === "open" ? "open" : REVIEWS[entry.review];
  return html`<li class="list" ref=${row}>
    <button class="defect" aria-expanded=${isOpen} onClick=${() => select(isOpen ? null : entry.id)}>
      <span>${dotted(`${entry.id} ${name(entry)}`, change?.defect?.name)} ${isUnsaved && html`<${Unsaved} />`}</span>
      <span>${gradeName(entry.grade)}</span>
      <span>${dotted(mainSize(entry, units), state, NEWS.includes(change?.state) && change.state)}</span>
    </button>
    ${
      isOpen &&
      html`<div class="card">
        <${Detail} scan=${scan} entry=${entry} piece=${selected} change=${change} history=${changes.comparison?.history}>
          ${mayChange ? html`<${Review} scan=${scan} entry=${entry} piece=${selected} />` : entry.note && html`<p>${entry.note}</p>`}
          ${isFrozen && html`<p class="faint">It has been issued. To review it, start a revision of its inspection.</p>`}
        <//>
      </div>`
    }
  </li>`;
}

// The figures are the whole entry's. The plots are of the piece that was tapped.
function Detail({ scan, entry, piece, change, history, children }) {
  const units = useUnits();
  const index = scan.cracks.findIndex(({ id }) => id === piece);
  // The register has the rig's own values, but a scan of no structure is in none.
  const rigsOwn = (key, things, inWords) => {
    const own = !change?.defect && key in entry.set_by && things.find(({ id }) => id === piece);
    return own ? inWords(own, units) : null;
  };
  const figures = {
    ...allSizes(entry, units),
    [`The rig's widest of ${piece}`]: rigsOwn("width_mm", scan.cracks, widest),
    "The rig's depth": rigsOwn("depth_mm", scan.spalls, depth),
    Pieces: entry.members.length > 1 ? entry.members.length : null,
    Severity: entry.severity,
    "Wider by": size(change?.growth?.widened_mm, units),
    "Longer by": size(change?.growth?.lengthened_mm, units, 0),
    "Larger by": size(change?.growth?.enlarged_mm2, units, 0, 2),
    "Deeper by": size(change?.growth?.deepened_mm, units, 1),
  };
  const remarks = [...entry.remarks, entry.grade?.reason, entry.by && `Reviewed by ${entry.by}.`];
  const sightings = history?.[index]?.filter((each) => each.width_mm != null) ?? [];
  const day = (each) => new Date(each.at).toLocaleDateString();
  return html`
    <${Figures} of=${figures} />
    ${entry.action && !change?.defect && html`<p><strong>${entry.action}</strong></p>`}
    <${Overrides} of=${change?.defect?.overrides ?? []} />
    <${Remarks} of=${remarks} />
    ${change?.state === "unchanged" && html`<p class="faint">Unchanged since ${change.since}, within the uncertainty.</p>`}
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
