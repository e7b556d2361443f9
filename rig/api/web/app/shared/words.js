// What the rig has decided, in an inspector's words.

// Each has a sign as well as a colour.
export const OUTCOMES = {
  sound: "✓ No crack or spall seen",
  defects: "▲ Defects found",
  review: "? Needs your review",
  unusable: "↻ Retake",
  running: "… Under way",
  failed: "✕ Failed",
  cancelled: "✕ Cancelled",
};

export const outcome = (scan) => (scan.status === "done" ? scan.standing_verdict : scan.status);
export const gradeName = (grade) => grade && grade.name + (grade.is_lower_bound ? " or worse" : "");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;
export const capital = (words) => words[0].toUpperCase() + words.slice(1);
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
export const scanName = (id) => `Scan ${Number.parseInt(id, 10)}`;
export const placeName = ({ structure, element, spot }) => dotted(structure, element, spot);
export const title = (scan) => dotted(scanName(scan.id), placeName(scan.place));

export const moment = (at) => new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function origin(scan) {
  const file = scan.original_name ?? scan.frames?.at(-1)?.original_name;
  const when =
    scan.taken_at || !file ? moment(scan.taken_at ?? scan.started_at) : `imported ${moment(scan.started_at)}`;
  const position = scan.latitude_deg != null && `GPS ${scan.latitude_deg.toFixed(5)}, ${scan.longitude_deg.toFixed(5)}`;
  return dotted(when, file, position, scan.simulated && "simulated");
}
