#let report = json("content.json")
#let accent = rgb("#123a5c")
#set document(title: "Inspection report: " + report.title)
#set text(font: ("Noto Sans", "DejaVu Sans", "Libertinus Serif"), size: 9pt)
#set page(
  paper: if report.unit == "in" { "us-letter" } else { "a4" },
  margin: (x: 18mm, y: 20mm),
  header: if report.simulated { align(center, text(fill: rgb("#a11b00"), strong[SIMULATED: this is not a real structure])) },
  footer: context text(8pt, grid(columns: (1fr, auto), report.title, counter(page).display("1 of 1", both: true))),
)
#show heading: set text(fill: accent)
#show heading: set block(above: 1.6em, below: 0.9em)
#set table(stroke: (_, y) => (bottom: if y == 0 { 0.8pt + accent } else { 0.3pt + luma(190) }))
#show table.cell.where(y: 0): strong

#let listing(headings, rows, columns: (), gap: 3.5pt) = table(
  columns: columns,
  inset: (x: gap, y: 5pt),
  table.header(..headings),
  ..rows.flatten(),
)

#let defect-map(sheet) = {
  let corners = sheet.frames.values().join()
  let (xs, ys) = (corners.map(p => p.at(0)), corners.map(p => p.at(1)))
  let (left, top) = (calc.min(..xs), calc.min(..ys))
  let (width, height) = (calc.max(..xs) - left, calc.max(..ys) - top)
  let zoom = calc.min(170 / width, 110 / height) * 1mm
  let at(p) = ((p.at(0) - left) * zoom, (p.at(1) - top) * zoom)
  box(width: width * zoom, height: height * zoom, {
    for frame in sheet.frames.values() { place(polygon(fill: luma(0, 6%), stroke: 0.3pt + luma(150), ..frame.map(at))) }
    for spall in sheet.spalls { place(polygon(fill: rgb("#cc79c8"), ..spall.outline_mm.map(at))) }
    for (number, crack) in sheet.cracks.enumerate(start: 1) {
      let points = crack.points_mm.map(at)
      place(curve(stroke: 0.8pt + rgb("#a11b00"), curve.move(points.first()), ..points.slice(1).map(curve.line)))
      let (x, y) = points.at(calc.quo(points.len(), 2))
      place(dx: x + 1mm, dy: y + 1mm, text(7pt)[J#number])
    }
  })
}

#stack(
  spacing: 4mm,
  text(10pt, fill: accent)[CONCRETE SURFACE INSPECTION],
  text(20pt, strong(report.title)),
  [Report made on #report.made. All sizes are in #if report.unit == "in" [inches] else [millimetres].],
)

#if report.gaps.len() > 0 [
  = This report is incomplete
  #list(..report.gaps)
]

= Summary
#listing(("Element", "Type, exposure", "Scans", "Widest crack", "Worst grade", "Action"), report.elements, columns: (0.8fr, auto, auto, auto, 1.2fr, 1.8fr))

= Method and limits
#if report.has_stacks [
  Scans were photographed under five lights. A crack's width comes from each stretch's cross-section under the four
  lamps, and a spall's depth from shading.
]
#if report.has_photos [In a single photo, a crack's width comes from its profile, no depth or step can be measured, and a model outlines the spalls.]
Exposed rebar, rust and efflorescence are outlined by a model, from colour.
Each ± is a 95% half-interval. Cracks are graded by their widest stretch, leaving out chips and bugholes.
Only the places that were scanned are covered, and photographs show neither delamination nor how deep a crack goes.
A crack's branches and pieces share its row, and spacing grades only pattern cracking.
A flat line is dark but shows no relief, as pencil does, and is not graded. A grade ends in "or worse" where something is
still open, was not seen, or is only a lower bound. The rig's accuracy has been measured on
simulated scenes and public photographs only. Suggested actions follow from the grades and do not replace an engineer's judgement.

= Sign-off
#grid(
  columns: (1fr, 1fr),
  gutter: 7mm,
  ..("Inspector", "Weather, temperature, wet or dry", "Drawing numbers", "Action decided", "Engineer", "Date and signature")
    .map(name => [#v(5mm) #line(length: 100%, stroke: 0.4pt) #v(-2mm) #text(8pt, name)]),
)

#for sheet in report.maps {
  pagebreak(weak: true)
  heading[Defect map: #sheet.title]
  align(center, defect-map(sheet))
  [Overlapping scans are joined, and what they share counts once.]
  listing(("Crack", "Length", "Widest", "Scans"), sheet.rows, columns: (1fr,) * 4)
}

#for scan in report.scans {
  pagebreak(weak: true)
  heading(scan.title)
  text(11pt)[*#scan.verdict* #h(1fr) #scan.grade]
  if scan.grade_reason != "" { par(scan.grade_reason) }
  if "picture" in scan { align(center, image(scan.picture, width: 100%, height: 100mm, fit: "contain")) }
  if scan.rows.len() > 0 { text(8pt, listing(scan.headings, scan.rows, columns: scan.headings.len(), gap: if scan.headings.len() > 10 { 3pt } else { 7pt })) }
  if scan.remarks.len() > 0 { list(..scan.remarks) }
  v(2mm)
  text(8pt, grid(columns: (24mm, 1fr), row-gutter: 5pt, ..scan.facts.map(((name, value)) => (strong(name), value)).flatten()))
}
