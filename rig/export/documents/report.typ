#let report = json("content.json")
#let (accent, alarm, quiet) = (rgb("#123a5c"), rgb("#a11b00"), luma(85))
#set document(title: "Inspection report: " + report.title)
#set text(font: ("Noto Sans", "DejaVu Sans", "Libertinus Serif"), size: 9pt)
#set page(
  paper: report.paper,
  margin: (x: 18mm, top: 20mm, bottom: 22mm),
  header: align(center, text(fill: alarm, weight: "bold", tracking: 0.5pt, report.warning)),
  footer: text(7pt, fill: quiet, grid(
    columns: (1fr, 1fr, 18mm),
    column-gutter: 3mm,
    align: (left, right, right),
    ..report.footer, context counter(page).display("1 of 1", both: true),
  )),
)
#show heading: set text(fill: accent)
#show heading.where(level: 1): set text(12.5pt)
#show heading.where(level: 2): set text(10pt)
#show heading: set block(above: 1.5em, below: 0.8em)

#let small(words) = text(7.5pt, fill: quiet, words)
#let chip(it) = box(
  fill: rgb(it.colour),
  inset: (x: 3pt),
  outset: (y: 2.5pt),
  radius: 2pt,
  text(7.5pt, fill: white, weight: "bold", it.text),
)

// Figures come in millimetres of paper.
#let at(point) = (point.at(0) * 1mm, point.at(1) * 1mm)
#let pen(paint, thickness) = (paint: paint, thickness: thickness, cap: "round", join: "round")
#let trace(it) = {
  let (colour, points) = (rgb(it.colour), it.points.map(at))
  let shape(..style) = if points.len() == 1 {
    place(dx: points.first().at(0) - 1.2mm, dy: points.first().at(1) - 1.2mm, circle(radius: 1.2mm, ..style))
  } else {
    let ending = if it.closed { (curve.close(mode: "straight"),) } else { () }
    place(curve(..style, curve.move(points.first()), ..points.slice(1).map(curve.line), ..ending))
  }
  if it.style == "frame" { shape(stroke: 0.4pt + colour, fill: colour.transparentize(88%)) }
  if it.style == "growth" { shape(stroke: pen(colour.transparentize(15%), 7pt)) }
  if it.style == "mark" { shape(stroke: pen(white, 2pt)) + shape(stroke: pen(colour, 1.1pt)) }
}
#let leader(it) = place(line(start: at(it.at), end: at(it.middle), stroke: 0.4pt + rgb(it.colour)))
#let name-tag(it) = {
  let (x, y) = at(it.middle)
  let words = text(6.5pt, fill: white, weight: "bold", it.name)
  let tag = box(fill: rgb(it.colour), inset: 2pt, radius: 1.5pt, stroke: 0.4pt + white, words)
  place(dx: x - 10mm, dy: y - 2mm, box(width: 20mm, height: 4mm, align(center + horizon, tag)))
}
#let picture(it) = {
  let (width, height) = at(it.size)
  box(width: width, height: height, clip: true, {
    if it.picture != none { place(image(it.picture, width: width, height: height, fit: "stretch")) }
    it.lines.map(trace).join()
    it.names.map(leader).join()
    it.names.map(name-tag).join()
    if it.bar != none {
      let bar = box(width: it.bar.length * 1mm, height: 1.1mm, fill: black)
      place(bottom + left, box(fill: white, inset: 2.5pt, [#bar #text(7pt, it.bar.name)]))
    }
    place(rect(width: width, height: height, stroke: 0.8pt + luma(170)))
  })
}

#let paragraph(it) = if it.text != "" {
  let boxed(colour) = block.with(width: 100%, inset: 8pt, fill: colour.lighten(93%), stroke: (left: 2.5pt + colour))
  if it.style == "plain" { par(it.text) }
  if it.style == "small" { block(above: 0.8em, small(it.text)) }
  if it.style == "engineer" { par(text(10.5pt, it.text)) }
  if it.style == "signed" { boxed(accent)(it.text) }
  if it.style == "draft" { boxed(alarm)(text(fill: alarm, weight: "bold", it.text)) }
}
#let facts(it) = if it.pairs.len() > 0 {
  grid(
    columns: (22mm, 1fr),
    row-gutter: 5.5pt,
    ..it.pairs.map(((name, value)) => (text(fill: quiet, name), value)).flatten(),
  )
}
#let cell(it) = {
  if type(it) == str { return it }
  if it.is == "chip" { chip(it) }
  if it.is == "strong" { strong(it.text) }
  if it.is == "indented" { pad(left: 2.5mm, it.text) }
}
#let listing(it) = if it.rows.len() > 0 {
  set text(7.5pt)
  table(
    columns: it.columns.map(column => column.at(1) * 1fr),
    align: it.columns.map(column => if column.at(2) { right } else { left }),
    // Words that follow figures need more room.
    inset: (x, _) => (left: if x > 0 and it.columns.at(x - 1).at(2) and not it.columns.at(x).at(2) { 7pt } else { 3pt }, right: 3pt, y: 4.5pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.8pt + accent } else { 0.3pt + luma(190) }),
    table.header(..it.columns.map(column => text(7pt, fill: accent, weight: "bold", column.at(0)))),
    ..it.rows.flatten().map(cell),
  )
}
#let plate(it) = block(breakable: false, {
  heading(level: 2, it.title)
  picture(it.figure)
  block(above: 0.9em, [#it.key.map(chip).join(h(4pt)) #h(4pt) #small(it.caption)])
})
#let pair(it) = block(breakable: false, {
  stack(dir: ltr, spacing: 4mm, ..it.figures.map(picture))
  block(above: 0.6em, small(it.caption))
})

#let show-block(it) = {
  if it.is == "heading" { heading(level: it.level, it.text) }
  if it.is == "paragraph" { paragraph(it) }
  if it.is == "facts" { facts(it) }
  if it.is == "table" { listing(it) }
  if it.is == "plate" { plate(it) }
  if it.is == "pair" { pair(it) }
  if it.is == "card" {
    block(above: 2em, breakable: it.is_long, {
      block(below: 0.8em, sticky: true, stroke: (top: 0.8pt + accent), inset: (top: 7pt), grid(
        columns: (auto, 1fr, auto),
        column-gutter: 3mm,
        heading(level: 2, it.name), text(10pt, it.title), chip(it.grade),
      ))
      set text(8pt)
      it.blocks.map(show-block).join()
    })
  }
}

#grid(
  columns: (1fr, auto),
  column-gutter: 8mm,
  stack(
    spacing: 4mm,
    text(9pt, fill: accent, tracking: 1pt)[CONCRETE INSPECTION REPORT],
    text(if report.title.len() > 60 { 14pt } else { 21pt }, weight: "bold", report.title),
  ),
  if report.logo != none { image(report.logo, width: 45mm, height: 18mm, fit: "contain") },
)
#line(length: 100%, stroke: 1.2pt + accent)
#report.blocks.map(show-block).join()
