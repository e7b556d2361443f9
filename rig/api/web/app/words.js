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

export const outcome = (scan) => (scan.status === "done" ? scan.standing_verdict : scan.status);
export const gradeName = (grade) => grade && grade.name + (grade.is_lower_bound ? " or worse" : "");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const number = (scan) => `Scan ${Number.parseInt(scan.id, 10)}`;
export const title = (scan) => Object.values(scan.place).filter(Boolean).join(" · ") || number(scan);
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function size(mm, units, places = 2, power = 1) {
  if (mm == null) return null;
  const inches = units === "in";
  const value = inches ? mm / 25.4 ** power : mm;
  return `${value.toFixed(places + (inches ? 1 : 0))} ${units}${["", "", "²", "³"][power]}`;
}

// A person's measurement has no uncertainty, and a lower bound has none that means anything.
export function within(mm, uncertaintyMm, units, places = 2, isLowerBound = false) {
  if (mm == null) return null;
  if (isLowerBound) return `at least ${size(mm, units, places)}`;
  if (uncertaintyMm == null) return size(mm, units, places);
  return `${size(mm, units, places).split(" ")[0]} ± ${size(uncertaintyMm, units, places)}`;
}

export const width = (crack, units) =>
  within(crack.width_mm, crack.width_uncertainty_mm, units, 2, crack.width_is_lower_bound) ??
  (crack.width_px == null ? null : `${crack.width_is_lower_bound ? "at least " : ""}${crack.width_px.toFixed(1)} px`);
export const widest = (crack, units) =>
  within(crack.max_width_mm, crack.max_width_uncertainty_mm, units, 2, crack.width_is_lower_bound);
export const depth = (spall, units) =>
  within(spall.depth_mm, spall.depth_uncertainty_mm, units, 1, spall.depth_is_lower_bound);
