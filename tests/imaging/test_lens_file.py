import pytest

from rig.core.calibration import Lens
from rig.core.errors import InputError
from rig.imaging.lens import read_lens, write_lens

LENS = Lens(width_px=640, height_px=480, focal_px=(500, 500), centre_px=(320, 240), distortion=(-0.1, 0, 0, 0, 0))


@pytest.fixture
def edited(tmp_path):
    def read(old, new):
        write_lens(path := tmp_path / "lens.yml", LENS)
        path.write_text(path.read_text().replace(old, new))
        return read_lens(path)

    return read


@pytest.mark.parametrize("pasted", ["image_width:\xa0", "image_width\xa0: "])
def test_a_no_break_space_in_a_lens_file_is_a_space(edited, pasted):
    assert edited("image_width: ", pasted) == LENS


def test_a_size_that_is_no_number_is_named(edited):
    with pytest.raises(InputError, match="no number for image_width"):
        edited("image_width: 640", "image_width: wide")
