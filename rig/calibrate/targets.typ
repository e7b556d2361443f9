// The printable targets. `paper` is "a4" or "us-letter". `card` is a card's layout, or null for the checkerboard.
#set page(paper: sys.inputs.paper, flipped: true, margin: 0mm)
#set text(size: 8pt)
#let card = json(bytes(sys.inputs.card))

#let rule(length) = box(width: length * 1mm, height: 7mm, {
  for mm in range(length + 1) {
    let long = calc.rem(mm, 10) == 0
    place(left + top, dx: mm * 1mm, line(angle: 90deg, length: if long { 3mm } else { 1.5mm }, stroke: 0.12mm))
    if long { place(left + top, dx: mm * 1mm - 5mm, dy: 3.6mm, box(width: 10mm, align(center, str(mm)))) }
  }
})

#let checkerboard() = {
  place(center + top, dy: 10mm, grid(
    columns: (25mm,) * 10,
    rows: (25mm,) * 7,
    fill: (x, y) => if calc.even(x + y) { black },
    ..range(70).map(_ => []),
  ))
  place(center + bottom, dy: -6mm, stack(
    spacing: 1mm,
    rule(200),
    [9 × 6 inner corners, 25 mm squares. Print at 100%: this rule must measure 200 mm.],
  ))
}

// One shape for all of the markers' cells, so that no seam shows between two of them.
#let markers() = place(curve(fill: black, ..card.inked_mm.map(((x, y)) => {
  let corner(across, down) = ((x + across * card.cell_mm) * 1mm, (y + down * card.cell_mm) * 1mm)
  (curve.move(corner(0, 0)), curve.line(corner(1, 0)), curve.line(corner(1, 1)), curve.line(corner(0, 1)), curve.close(mode: "straight"))
}).flatten()))

#let face(words-from, words) = box(width: card.size_mm.at(0) * 1mm, height: card.size_mm.at(1) * 1mm, {
  markers()
  for (middle_mm: (x, y), length_mm, width_mm) in card.lines {
    let bar = rect(width: width_mm * 1mm, height: length_mm * 1mm, fill: black)
    place(dx: (x - width_mm / 2) * 1mm, dy: (y - length_mm / 2) * 1mm, bar)
    place(dx: (x - 10) * 1mm, dy: (y + length_mm / 2 + 2) * 1mm, box(width: 20mm, align(center)[#width_mm]))
  }
  place(center + top, dy: words-from, words)
})

#let sheet() = {
  set text(size: 11pt)
  face(50% + 23mm, stack(
    spacing: 3mm,
    [The lines' widths, in mm],
    v(3mm),
    text(8pt, rule(200)),
    strong[Concrete Rig card. Print at 100%: this rule must measure 200 mm.],
    [In a photo it gives the scale and the slant. Tape it flat on the same face as the damage, and 10 mm clear of it.],
    [A printer spreads its ink. To check the rig, prefer a certified card, or measure these lines first.],
  ))
}

#let pocket-cards() = {
  set text(size: 6pt)
  let one = face(36mm, stack(
    spacing: 1.5mm,
    rule(50),
    strong[Concrete Rig card. The rule must measure 50 mm.],
    [Lay it flat, 10 mm from the damage. Widths in mm.],
  ))
  place(center + horizon, grid(columns: 3, stroke: 0.1mm + gray, ..(one,) * 9))
  place(center + bottom, dy: -12mm, text(10pt)[
    Print at 100% on stiff, matt paper, and cut along the grey lines. Each must be just the size of a bank card.
  ])
}

#if card == none { checkerboard() } else if card.name == "pocket" { pocket-cards() } else { sheet() }
