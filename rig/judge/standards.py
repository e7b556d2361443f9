"""Finding a standard's table by its name: a shipped one, or one from the owner's folder."""

from pathlib import Path

from rig.core.documents import read_document
from rig.core.errors import InputError
from rig.core.table import Table

SHIPPED = Path(__file__).parent / "tables"


def table_files(own_folder: Path | None = None) -> dict[str, Path]:
    """Hidden files are left out: macOS and editors put their own beside the real ones."""
    folders = [SHIPPED, own_folder] if own_folder else [SHIPPED]
    return {path.stem.casefold(): path for folder in folders for path in sorted(folder.glob("[!.]*.toml"))}


def load_table(name: str, own_folder: Path | None = None) -> Table:
    files = table_files(own_folder)
    if name.casefold() not in files:
        raise InputError(f"There is no standard '{name}'. Give one of {', '.join(files)}.")
    return read_document(files[name.casefold()], Table)


def usable_tables(own_folder: Path) -> dict[str, Table]:
    """One that cannot be read spares the rest."""
    tables = {}
    for name, path in table_files(own_folder).items():
        try:
            tables[name] = read_document(path, Table)
        except InputError:
            continue
    return tables
