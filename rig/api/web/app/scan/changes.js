// One scan against the last visit to its place.

import { html } from "../../vendor/preact-htm.js";
import { LONG_WORK_MS, useLoaded } from "../shared/loading.js";
import { Remarks } from "../shared/parts.js";
import { link } from "../shared/route.js";
import { growthInWords } from "../shared/sizes.js";
import { useUnits } from "../shared/units.js";
import { scanName } from "../shared/words.js";

export const NEWS = ["grown", "new"];
const STATES = { unseen: "outside the earlier picture" };

// Gives the rig's `comparison`, and `rows`. A row is a defect's: its `entries` in this scan, its row of the register
// (`defect`) if it has one, its `state` and `growth` `since` a visit, and `where` it has grown.
export function useChanges(scan) {
  const path = scan?.verdict && (scan.place.structure || scan.place.spot) && `/scans/${scan.id}/changes`;
  const version =
    path &&
    JSON.stringify([scan.place, scan.grading, scan.pin, scan.inspection, scan.earlier.length, scan.reviews.length]);
  const { value: comparison, error } = useLoaded(path, { version, silenceMs: LONG_WORK_MS, isAside: true });
  const rows = comparison ? rowsOf(scan, comparison) : [];
  return { comparison, rows, error, isLoading: Boolean(path && !comparison && !error) };
}

export const grownIn = (scanId, { growth, closed }) =>
  (growth?.where ?? []).filter(({ scan }) => scan === scanId).map(({ points }) => ({ points, closed }));

const sinceName = ({ visit, since }) => visit?.label ?? scanName(since).toLowerCase();

function rowsOf(scan, comparison) {
  const { defects, visit, comparable, changes, other_changes } = comparison;
  const entriesOf = ({ sightings }) => sightings.filter((each) => each.scan === scan.id).map(({ entry }) => entry);
  // The register compares visits. A second scan of a spot within one visit is compared with the first.
  if (defects.length && (visit || !comparable)) {
    return defects.map((defect) => {
      const { kind, state, growth, since } = defect;
      return {
        defect,
        kind,
        state,
        growth,
        entries: entriesOf(defect),
        since: since?.label,
        where: grownIn(scan.id, defect),
      };
    });
  }
  const ofEachEntry = new Map([...changes, ...other_changes].map((change) => [change.entry, change]));
  return [...ofEachEntry].map(([id, change]) => ({
    defect: defects.find((defect) => entriesOf(defect).includes(id)),
    kind: change.kind,
    state: change.state,
    growth: change,
    entries: [id],
    since: sinceName(comparison),
    where: change.where.map((points) => ({ points, closed: scan.entries.find((each) => each.id === id)?.closed })),
  }));
}

// Such as "1 grown, 2 new".
export const news = (rows) =>
  NEWS.map((state) => [rows.filter((row) => row.state === state).length, state])
    .flatMap((counted) => (counted[0] ? [counted.join(" ")] : []))
    .join(", ");

// `absent` is the inspection's, which gives their names to the defects that were not found.
export function Changes({ comparison, rows, error, isLoading, absent }) {
  const units = useUnits();
  if (!comparison) return html`<${Remarks} of=${[isLoading && "Comparing with the last visit…", error?.message]} />`;
  const { since: earlier, comparable, not_found, remark } = comparison;
  const row = ({ defect, entries, kind, state, growth }) => {
    const words = [STATES[state] ?? state, growthInWords(growth, units)].filter(Boolean).join(", ");
    return html`<p class=${NEWS.includes(state) ? state : null}>${defect?.name ?? entries[0]} ${kind}: ${words}</p>`;
  };
  const gone = (entry) => {
    const was = absent?.find(({ sightings }) =>
      sightings.some((each) => each.scan === earlier && each.entry === entry),
    );
    const name = was ? `${was.name} ${was.kind}` : `${entry} of ${scanName(earlier).toLowerCase()}`;
    return html`<a class="button long" href=${link(`/scans/${earlier}`, { entry })}>${name}: not found</a>`;
  };
  const lines = rows.map((each) => [each.since, row(each)]);
  lines.push(...not_found.map((entry) => [sinceName(comparison), gone(entry)]));
  if (comparable && !lines.length) lines.push([sinceName(comparison), html`<p>No defect then or now.</p>`]);
  return html`<div class="list" role="group" aria-label="Changes">
    ${[...new Set(lines.map(([visit]) => visit))].map(
      (visit) => html`<div>
        ${visit && html`<h3>Since ${visit}</h3>`}
        ${lines.filter(([since]) => since === visit).map(([, line]) => line)}
      </div>`,
    )}
    <${Remarks} of=${[remark]} />
  </div>`;
}
