// The label for the rig's case. Whoever reads it can use the rig.
#let codes = json(bytes(sys.inputs.codes))
#set page(width: 55mm * codes.len(), height: 72mm, margin: 4mm)
#set text(size: 8pt)
#align(center, grid(
  columns: (1fr,) * codes.len(),
  ..codes.map(code => [
    #text(11pt, strong(code.title))
    #image(bytes(code.svg), width: 42mm)
    #code.caption
  ]),
))
