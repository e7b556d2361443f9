// Figures and verdicts as an inspector reads them.

// Each has a sign as well as a colour.
export const VERDICTS = {
  sound: "✓ No crack or spall seen",
  defects: "▲ Defects found",
  review: "? Needs your review",
  unusable: "↻ Retake",
  running: "… Running",
  failed: "✕ Failed",
  cancelled: "✕ Cancelled",
};

export const outcome = (scan) => (scan.status === "done" ? (scan.reviewed_verdict ?? scan.verdict) : scan.status);
export const counts = (defect) => (defect.review ? defect.review === "confirm" : defect.relief !== false);
export const number = (scan) => `Scan ${Number.parseInt(scan.id, 10)}`;
export const title = (scan) => Object.values(scan.place).filter(Boolean).join(" · ") || number(scan);
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function size(mm, units, places = 2, power = 1) {
  if (mm == null) return null;
  const inches = units === "in";
  const value = inches ? mm / 25.4 ** power : mm;
  return `${value.toFixed(places + (inches ? 1 : 0))} ${units}${["", "", "²", "³"][power]}`;
}

export function within(mm, uncertaintyMm, units, places = 2) {
  return mm == null ? null : `${size(mm, units, places).split(" ")[0]} ± ${size(uncertaintyMm, units, places)}`;
}

export function width(crack, units) {
  return within(crack.width_mm, crack.width_uncertainty_mm, units) ?? `${crack.width_px.toFixed(1)} px`;
}
