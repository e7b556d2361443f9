// What is drawn over a scan's picture, and which of it a finger has touched. All is in the frame's pixels.

import { html } from "../../vendor/preact-htm.js";

const OF_DEFECT = {
  crack: "#ffd23f",
  speck: "#ffd23f",
  "exposed rebar": "#ff2878",
  rust: "#0ff",
  efflorescence: "#3c82ff",
};
const OF_STANDING = { defect: "#ff9bf5", open: "#5ee6c0", "look-alike": "#96aaff", rejected: "#fff" };
const OF_GROWTH = "#ff3b1f";

export const colourOf = (kind, standing = "defect") =>
  (standing === "defect" && OF_DEFECT[kind]) || OF_STANDING[standing];

export function Mark({ points, closed, colour, bold, dashed }) {
  const Shape = closed ? "polygon" : "polyline";
  const path = [points[0], ...points].join(" "); // Twice, so that a lone point shows as a dot.
  const weight = points.length === 1 ? 18 : bold ? 5 : 2;
  return html`<${Shape} points=${path} stroke="#101418" stroke-width=${weight + 2} opacity="0.6" />
    <${Shape} points=${path} stroke=${colour} stroke-width=${weight} stroke-dasharray=${dashed ? "2 8" : null} />`;
}

// `grown` has the `points` of each stretch or area that has grown, and whether they are `closed`.
export function Marks({ scan, entries, selected, grown, drawn, spot }) {
  const unseen = scan.blind_spots.flatMap((spot) => spot.outlines).map((outline) => `M${outline.join(" ")}Z`);
  const stripe = Math.max(scan.width_px, scan.height_px) / 60;
  const marks = entries.flatMap(({ lines, members, closed, kind, standing }) =>
    lines.map(
      (points, index) => html`<${Mark} points=${points} closed=${closed} bold=${members[index] === selected}
        colour=${colourOf(kind, standing)} dashed=${standing !== "defect"} />`,
    ),
  );
  return html`
    <pattern id="unseen" width=${stripe} height=${stripe} patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
      <rect width=${stripe / 4} height=${stripe} fill="#101418" opacity="0.6" />
    </pattern>
    ${unseen.length > 0 && html`<path d=${unseen.join("")} fill="url(#unseen)" fill-rule="evenodd" />`}
    ${grown.map(
      ({ points, closed }) =>
        html`<${closed ? "polygon" : "polyline"} class="growth" points=${points.join(" ")} stroke=${OF_GROWTH} stroke-width="18" opacity="0.6" />`,
    )}
    ${marks}
    ${drawn?.length > 0 && html`<${Mark} points=${drawn} colour=${OF_STANDING.open} />`}
    ${spot && html`<${Mark} points=${[spot]} colour="#fff" />`}`;
}

// Gives the `id` and `kind` of what is under a finger, and for a line the nearest point `onLine`.
export function touched(point, entries, reach) {
  const shapes = entries.flatMap(({ lines, members, closed, kind }) =>
    lines.map((points, index) => ({ id: members[index], kind, closed, points })),
  );
  const around = shapes.filter(({ closed, points }) => closed && encloses(points, point));
  const innermost = around.sort((one, other) => area(one.points) - area(other.points))[0];
  // A crack can be read through a stain, but within a spall there is no surface to read it on.
  if (around.some(({ kind }) => kind === "spall")) return innermost;
  return nearest(point, shapes, reach) ?? innermost;
}

const sides = (points, closed) => points.map((from, step) => [from, points[step + 1] ?? (closed ? points[0] : from)]);

function encloses(outline, [x, y]) {
  const crosses = ([[x0, y0], [x1, y1]]) => y0 > y !== y1 > y && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0);
  return sides(outline, true).filter(crosses).length % 2 === 1;
}

const area = (outline) =>
  Math.abs(sides(outline, true).reduce((sum, [[x0, y0], [x1, y1]]) => sum + x0 * y1 - x1 * y0, 0)) / 2;

function nearest([x, y], shapes, reach) {
  let best = null;
  for (const shape of shapes) {
    for (const [[x0, y0], [x1, y1]] of sides(shape.points, shape.closed)) {
      const along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2 || 1);
      const share = Math.min(1, Math.max(0, along));
      const at = [x0 + share * (x1 - x0), y0 + share * (y1 - y0)];
      const away = Math.hypot(x - at[0], y - at[1]);
      if (away < (best?.away ?? reach)) best = { ...shape, away, onLine: shape.closed ? null : at };
    }
  }
  return best;
}
