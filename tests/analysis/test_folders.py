from pathlib import Path
from string import ascii_lowercase

import pytest

from rig.analysis.folders import items_in
from rig.core.errors import InputError


def found(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return {str(item.name.relative_to(folder)): len(item.paths) for item in items_in(folder)}


def frames(beginning="", lights="RDLUA"):
    return [f"{beginning}{light}.png" for light in lights]


SIGHTS = ["Abutment A.jpg", "Pier 1 left.jpg", "Pier 2 right.jpg", "Soffit up.jpg", "Deck down.jpg", "x.jfif"]
PHOTOS = [f"IMG_{number}.JPG" for number in range(5)]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([*frames(), *PHOTOS, "notes.txt"], {".": 5}),
        ([*frames("Pier 3 - "), "preview.jpg"], {".": 5}),
        ([f"004{number}_{light}.tif" for number, light in enumerate("RDLUA")], {".": 5}),
        ([*frames("p1_"), *frames("p2_")], {"p1": 5, "p2": 5}),
        ([*frames("p1_"), *PHOTOS], {"p1": 5, **dict.fromkeys(PHOTOS, 1)}),
        (["pier left.jpg", "pier right.jpg"], {"pier left.jpg": 1, "pier right.jpg": 1}),
        (SIGHTS, dict.fromkeys(SIGHTS, 1)),
        (["left.jpg", "right.jpg", "@pier/1.jpg"], {"left.jpg": 1, "right.jpg": 1, "@pier/1.jpg": 1}),
        ([*frames("p1_", "RDLU"), "x.jpg"], {"p1": 4, "x.jpg": 1}),
        (frames("", ascii_lowercase), dict.fromkeys(frames("", ascii_lowercase), 1)),
        (frames("wall-", ascii_lowercase), dict.fromkeys(frames("wall-", ascii_lowercase), 1)),
        ([*frames("b/"), "DCIM/100/x.jpg", "c/scan.json", "c/R.tiff"], {"DCIM/100/x.jpg": 1, "b": 5, "c": 1}),
        (["x.jpg", "._x.jpg", "x.mov", ".cache/y.jpg", "@eaDir/y.jpg", "out/x.overlay.jpg"], {"x.jpg": 1}),
    ],
)
def test_a_folder_is_split_into_its_photos_and_stacks(tmp_path, names, expected):
    assert found(tmp_path, names) == expected


def test_a_stack_that_lacks_a_frame_is_not_taken_for_photos(tmp_path):
    assert found(tmp_path, frames("p1_", "RDLA")) == {".": 4}
    with pytest.raises(InputError, match="has no frame U"):
        items_in(tmp_path)[0].files()


def test_frames_come_in_the_order_of_their_lights(tmp_path):
    found(tmp_path, frames())
    assert [Path(path).stem for path in items_in(tmp_path)[0].files()] == list("RDLUA")


def test_a_folder_with_no_pictures_says_so(tmp_path):
    with pytest.raises(InputError, match="holds no pictures"):
        found(tmp_path, ["clip.mov"])


def test_links_are_followed_once_and_what_is_passed_over_is_told(tmp_path):
    found(
        tmp_path,
        ["site/clip.mov", "elsewhere/x.jpg", *frames("site/stack/"), "site/stack/dark.png", "site/stack/a.txt"],
    )
    (tmp_path / "site/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "site/loop").symlink_to(tmp_path / "site")
    items = items_in(tmp_path / "site", (passed_over := []).append)
    assert [item.name.name for item in items] == ["x.jpg", "stack"]
    assert [path.name for path in passed_over] == ["clip.mov", "dark.png"]
