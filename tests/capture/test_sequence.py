import pytest

from rig.capture.plan import one_arm_exposure_us
from rig.capture.sequence import capture, meter
from rig.core.errors import CancelledError, HardwareError
from rig.core.progress import ignore
from rig.simulator.scene import Finish, Scene
from tests.helpers import bench_for


def wide_bench(grey=0.3, **simulation):
    return bench_for(Scene(Finish(colour=(grey,) * 3)), (192, 128), focal_px=117, **simulation)


def test_equation_2_by_hand():
    assert one_arm_exposure_us(50, 1000) == 2000
    assert one_arm_exposure_us(10, 1000) == pytest.approx(1200)


@pytest.mark.parametrize("grey", [0.1, 0.3, 0.8])
@pytest.mark.parametrize("first_guess_us", [100, 200_000, 20_000_000])
def test_metering_finds_the_level_from_any_start(grey, first_guess_us):
    bench = wide_bench(grey)
    profile = bench.profile.model_copy(
        update={"metering": bench.profile.metering.model_copy(update={"first_guess_us": first_guess_us})}
    )
    assert meter(bench, bench, profile) * grey == pytest.approx(160_000, rel=0.15)


@pytest.mark.parametrize("error", [HardwareError, CancelledError, KeyboardInterrupt])
@pytest.mark.parametrize("frames_before", [0, 2, 3, 4, 5, 6])
def test_field_report_4_the_lights_go_off_on_every_way_out(error, frames_before):
    bench = wide_bench()
    left, trigger = [frames_before], bench.trigger

    def fail_in_time():
        if not left[0]:
            assert bench.drives.any()
            raise error
        left[0] -= 1
        trigger()

    bench.trigger = fail_in_time
    with pytest.raises(error):
        list(capture(bench, bench, bench.profile, ignore))
    assert not bench.drives.any()
