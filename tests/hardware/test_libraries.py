import sys

import pytest

from rig.core.errors import HardwareError
from rig.hardware.spinnaker import Spinnaker


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("raise ImportError('numpy.core.multiarray failed to import')", "does not load .*multiarray"),
        ("raise AttributeError('_ARRAY_API not found')", "does not load .*_ARRAY_API"),
        ("import _PySpin_of_another_python", "does not load .*_PySpin_of_another_python"),
    ],
)
def test_a_library_that_is_there_but_broken_shows_its_own_error(monkeypatch, tmp_path, source, words):
    (tmp_path / "PySpin.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(HardwareError, match=words):
        Spinnaker(None)


def test_a_missing_library_is_called_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "PySpin", None)
    with pytest.raises(HardwareError, match="PySpin is not installed"):
        Spinnaker(None)
