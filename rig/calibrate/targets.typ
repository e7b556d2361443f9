// The printable targets. `target` is "checkerboard" or "crack-card"; `paper` is "a4" or "us-letter".
#set page(paper: sys.inputs.paper, flipped: true, margin: 0mm)
#set text(size: 8pt)

#let ruler = box(width: 200mm, height: 7mm, {
  for mm in range(201) {
    let long = calc.rem(mm, 10) == 0
    place(dx: mm * 1mm, line(angle: 90deg, length: if long { 3mm } else { 1.5mm }, stroke: 0.12mm))
    if long { place(dx: mm * 1mm - 5mm, dy: 3.6mm, box(width: 10mm, align(center, str(mm)))) }
  }
})

#place(center + top, dy: 10mm, if sys.inputs.target == "checkerboard" {
  grid(
    columns: (25mm,) * 10,
    rows: (25mm,) * 7,
    fill: (x, y) => if calc.even(x + y) { black },
    ..range(70).map(_ => []),
  )
} else {
  v(30mm)
  grid(
    columns: (22mm,) * 11,
    row-gutter: 4mm,
    align: center,
    ..for row in (width => rect(width: width * 1mm, height: 90mm, fill: black), width => text(12pt)[#width mm]) {
      (0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0).map(row)
    },
  )
  v(8mm)
  text(10pt)[A printer spreads its ink. For the daily check, prefer a certified card, or measure these lines first.]
})

#place(center + bottom, dy: -6mm, stack(
  spacing: 1mm,
  ruler,
  if sys.inputs.target == "checkerboard" [9 × 6 inner corners, 25 mm squares. ] + [Print at 100%: this rule must measure 200 mm.],
))
