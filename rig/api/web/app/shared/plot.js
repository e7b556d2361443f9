// A line with its uncertainty.

import { html } from "../../vendor/preact-htm.js";

// `rows` are [x, value, uncertainty].
export function Plot({ label, rows, ends, format, dots }) {
  const top = 1.15 * Math.max(...rows.map(([, value, spread]) => value + spread), 1e-6);
  const [first, last] = [rows[0][0], rows.at(-1)[0]];
  // Visits of one date stand side by side, in their order.
  const shares = rows.map(([x], index) =>
    last === first ? index / (rows.length - 1 || 1) : (x - first) / (last - first),
  );
  const level = (y) => 100 - (92 * Math.max(y, 0)) / top;
  const line = (lean) =>
    rows.map(([, value, spread], index) => [62 + 250 * shares[index], level(value + lean * spread)]);
  return html`<figure>
    <figcaption class="faint">${label}</figcaption>
    <svg class="plot" viewBox="0 0 320 120" role="img" aria-label=${label}>
      ${[0, top / 2, top].map(
        (y) => html`<line class="axis" x1="62" x2="312" y1=${level(y)} y2=${level(y)} />
          <text x="56" y=${level(y) + 4} text-anchor="end">${format(y)}</text>`,
      )}
      <polygon class="band" points=${[...line(1), ...line(-1).reverse()].join(" ")} />
      <polyline class="line" points=${line(0).join(" ")} />
      ${dots && line(0).map(([x, y]) => html`<circle cx=${x} cy=${y} r="4" />`)}
      <text x="62" y="116">${ends[0]}</text><text x="312" y="116" text-anchor="end">${ends[1]}</text>
    </svg>
  </figure>`;
}
