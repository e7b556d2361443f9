import os

import pytest
from hypothesis import settings

from rig.detect.models import Models
from rig.simulator.rehearsal import warm_up
from tests.helpers import crack, cracked, save_frames, serving, stack_of, write_profile

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_data_folder(tmp_path_factory):
    """No test may see the scans, token or models of whoever runs it."""
    for name in ("RIG_TOKEN", "RIG_URL"):
        os.environ.pop(name, None)
    os.environ["RIG_DATA"] = str(tmp_path_factory.mktemp("default-data"))


@pytest.fixture(scope="session")
def one_crack():
    """A 0.4 mm crack, as the simulated rig sees it."""
    return stack_of(cracked(crack(0.4)))


@pytest.fixture(scope="session")
def frames(one_crack, tmp_path_factory):
    return save_frames(one_crack, tmp_path_factory.mktemp("frames") / "pier-3")


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("daemon")
    with serving(write_profile(folder), folder / "data") as running:
        yield running


def pytest_sessionstart(session):
    """The loops are compiled once, before several workers and their daemons would each compile them."""
    if session.config.getoption("numprocesses", None):
        warm_up(Models())


def pytest_addoption(parser):
    parser.addoption("--hardware", metavar="PROFILE", help="Also run the contract tests on the attached rig.")
