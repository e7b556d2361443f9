"""An inspection, for people at a terminal."""

from collections import Counter

from rig.cli.show import Record, console, label, number, table, within

GROWTH = {
    "widened_mm": "{:.2f} mm wider",
    "lengthened_mm": "{:.0f} mm longer",
    "enlarged_mm2": "{:.0f} mm² larger",
    "deepened_mm": "{:.1f} mm deeper",
    "corroded_percent": "{:g}% more of its section lost",
}
PARTICULARS = {"inspector": "Inspector", "client": "Client", "job_number": "Job", "weather": "Weather"}


def inspections(lines: list[Record]) -> None:
    rows = [
        [line["id"], line["date"], line["structure"], _status(line), str(line["scan_count"]), line["inspector"] or ""]
        for line in lines
    ]
    table(["Id", "Date", "Structure", "Status", "Scans", "Inspector"], rows)


def heading(view: Record) -> None:
    console.print(f"{view['id']}: {view['structure']}, {view['date']}, {_status(view)}", soft_wrap=True)
    for name, title in PARTICULARS.items():
        if view[name]:
            console.print(f"  {title}: {view[name]}")
    if issued := view["issued"]:
        console.print(f"  Issued by {issued['by']} on {issued['at'][:10]}")


def whole(view: Record) -> None:
    heading(view)
    if any(scan["simulated"] for element in view["elements"] for scan in element["scans"]):
        console.print("  It holds simulated scans.")
    if view["summary"]:
        console.print(f"\n{view['summary']}")
    defects(view)
    for quantities in view["quantities"]:
        _quantities(quantities)
    cautions = [caution for element in view["elements"] for caution in element["cautions"]]
    for caution in dict.fromkeys([*view["gaps"].values(), *cautions]):
        console.print(caution)


def defects(view: Record) -> None:
    every = [*view["defects"], *view["absent"]]
    states = Counter(defect["state"] for defect in every)
    console.print(f"\nDefects: {', '.join(f'{count} {state}' for state, count in states.items()) or 'none'}")
    table(["Defect", "Element", "Size", "Grade", "Change", "Action"], [_row(defect) for defect in every])
    for defect in view["defects"]:
        for word in defect["overrides"]:
            rigs = "" if word["rigs_value"] is None else f" (the rig's: {word['rigs_value']})"
            said = f"{defect['name']}: {word['what']} {word['value']}{rigs}, by {word['by'] or 'someone unnamed'}."
            console.print(f"  {said} {word['why']}".rstrip())


def _status(line: Record) -> str:
    return (
        f"{line['status']} (revision {line['revision']})" if line["issues"] or line["revision"] > 1 else line["status"]
    )


def _row(defect: Record) -> list[str]:
    width = within(defect["max_width_mm"], defect["max_width_uncertainty_mm"], ".2f", defect["width_is_lower_bound"])
    depth = within(defect["depth_mm"], defect["depth_uncertainty_mm"], ".1f", defect["depth_is_lower_bound"])
    length, area = number(defect["length_mm"], ".0f", "mm long"), number(defect["area_mm2"], ".0f", "mm²")
    growth = [words.format(size) for name, words in GROWTH.items() if (size := (defect["growth"] or {}).get(name))]
    return [
        f"{defect['name']} {defect['kind']}",
        defect["element"] or "",
        ", ".join(filter(None, [length, width and f"{width} wide", area, depth and f"{depth} deep"])),
        label(defect["grade"]) if defect["grade"] else "",
        ", ".join([defect["state"], *growth]),
        defect["action"],
    ]


def _quantities(of: Record) -> None:
    name = (of["element"] or "No element") + (f" ({of['number']})" if of["number"] else "")
    total = "no total given" if of["total"] is None else f"{of['total']:g} {of['unit']} in all"
    share = "" if of["share_inspected"] is None else f", {100 * of['share_inspected']:.3g}% inspected"
    console.print(f"\n{name}: {total}, {of['scanned_m2']:.3g} m² scanned{share}")

    def amounts(part: Record) -> list[str]:
        return [
            number(each or None, "g", "") for each in (*map(part["by_grade"].get, of["by_grade"]), part["ungraded"])
        ]

    rows = [[f"{code['code'] or ''} {code['kind']}".strip(), *amounts(code), ""] for code in of["defects"]]
    rows.append(["The element", *amounts(of), number(of["not_inspected"], "g", "")])
    table([f"In {of['unit']}", *of["by_grade"], "Ungraded", "Not inspected"], rows)
    bill = {
        f"Cracks from {band['from_mm']:g} mm" + (f" to {band['to_mm']:g} mm" if band["to_mm"] else ""): band["length_m"]
        for band in of["cracks"]
    }
    for title, length_m in (bill | {"Cracks with no width": of["unmeasured_crack_m"]}).items():
        if length_m:
            console.print(f"  {title}: {length_m:g} m")
    if of["spall_m2"]:
        console.print(f"  Spalls: {of['spall_m2']:g} m²")
    for remark in of["remarks"]:
        console.print(f"  {remark}")
