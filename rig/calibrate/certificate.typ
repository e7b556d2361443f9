#let it = json(bytes(sys.inputs.content))
#let (accent, good, alarm, quiet) = (rgb("#123a5c"), rgb("#0a5c2e"), rgb("#a11b00"), luma(85))
#set document(title: "Calibration certificate")
#set text(font: ("Noto Sans", "DejaVu Sans", "Libertinus Serif"), size: 9pt)
// As narrow as A4 and as short as Letter, so that it prints at full size on both.
#set page(
  width: 210mm,
  height: 279mm,
  margin: (x: 18mm, top: 18mm, bottom: 14mm),
  header: align(center, text(fill: alarm, weight: "bold", tracking: 0.5pt, it.warning)),
)
#show heading: set text(11pt, fill: accent)
#show heading: set block(above: 1.3em, below: 0.7em)
#set table(stroke: (_, _) => (bottom: 0.4pt + luma(200)), inset: (x: 4pt, y: 3.2pt))
#show table.cell.where(y: 0): strong

#let small(words) = text(7.5pt, fill: quiet, words)
#let facts(pairs) = grid(
  columns: (auto, 1fr),
  column-gutter: 4mm,
  row-gutter: 2mm,
  ..pairs.map(((name, value)) => (text(fill: quiet, name), value)).flatten(),
)
#let side-by-side(pairs) = grid(
  columns: (1fr, 1fr),
  column-gutter: 6mm,
  ..pairs.chunks(calc.ceil(pairs.len() / 2)).map(facts),
)
#let banner(colour, body) = block(width: 100%, inset: 8pt, stroke: (left: 3pt + colour), fill: colour.lighten(92%), body)
#let error-cell(cell) = if cell.passed { cell.text } else { text(fill: alarm, weight: "bold", "✕ " + cell.text) }
#let frame(width) = {
  let scale = width / it.frame_px.first()
  let at(point) = point.map(px => px * scale)
  box(width: width, height: it.frame_px.last() * scale, stroke: 0.5pt + quiet, for each in it.lines {
    let (start, end) = each.ends_px.map(at)
    place(line(start: start, end: end, stroke: if each.passed { 0.4pt + good } else { 0.9pt + alarm }))
  })
}

#text(17pt, fill: accent, weight: "bold")[Calibration certificate]

#side-by-side(it.particulars)

#if it.superseded != "" { banner(alarm, strong(it.superseded)) }
#let colour = if it.passed { good } else { alarm }
#banner(colour)[#text(13pt, fill: colour, weight: "bold", if it.passed [Passed] else [Failed]) \ #it.verdict]

= The crack card: what the rig read, less the true width, in mm
#grid(
  columns: (1fr, 48mm),
  column-gutter: 5mm,
  table(
    columns: (auto, ..it.errors.places.map(_ => 1fr)),
    align: (x, _) => bottom + if x == 0 { left } else { right },
    [Line], ..it.errors.places,
    ..it.errors.rows.map(row => (row.name, ..row.cells.map(error-cell))).flatten(),
  ),
  [#frame(48mm) \ #small[Where in the picture the lines lay]],
)
#small(it.method)

= The camera
#side-by-side(it.camera)

= The lamps
#let headings = it.lamps.first().keys()
#text(8pt, table(
  columns: (1fr, ..headings.slice(1).map(_ => auto)),
  align: (x, _) => bottom + if x == 0 { left } else { right },
  ..headings,
  ..it.lamps.map(lamp => lamp.values()).flatten(),
))
