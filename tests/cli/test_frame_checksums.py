"""A damaged frame is never taken for a sound one, and a sound one never for damaged."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import FOREVER, MDRUN, ROOT, call, frame_steps, frames, h5py, mdrun, running, wait_for_rows, write_input

from inputs import liquid, sample_stages

TRAJECTORY = Path("out/trajectory.h5md")
SAMPLES = ROOT / "tests" / "samples"
SERIES = ["box/edges/step", "box/edges/time", "box/edges/value", "position/value", "image/value", "velocity/value"]


def convert():
    """The frames that mdtool hands on, as text, and what it says."""
    Path("made.xyz").unlink(missing_ok=True)
    said = call([MDRUN.with_name("mdtool"), "convert", "out", "made.xyz", "--unwrap", "--quiet"]).stderr
    lines = Path("made.xyz").read_text().splitlines()
    length = int(lines[0]) + 2
    return [lines[at : at + length] for at in range(0, len(lines), length)], said


def spoil(name, frame, change):
    with h5py.File(TRAJECTORY, "r") as file:
        chunk = file["particles/trajectory"][name].id.get_chunk_info(frame)
    data = bytearray(TRAJECTORY.read_bytes())
    place = slice(chunk.byte_offset, chunk.byte_offset + chunk.size)
    data[place] = change(data[place])
    TRAJECTORY.write_bytes(data)


def flip_a_bit(chunk):
    return bytes([chunk[0] ^ 1]) + chunk[1:]


def erase(chunk):
    return bytes(len(chunk))


@pytest.mark.parametrize("change", [flip_a_bit, erase])
@pytest.mark.parametrize("name", SERIES)
def test_a_damaged_frame_is_left_out_or_refused(name, change):
    write_input(liquid(cells=2))
    mdrun()
    sound, said = convert()
    assert said == "" and frames()[name][7].any()
    spoil(name, 7, change)
    kept, said = convert()
    assert kept == sound[:7] + sound[8:] and "damaged" in said
    assert "frame 7" in mdrun("--rerun", TRAJECTORY, out="rerun", status=1).stderr


def test_other_readers_notice_a_flipped_bit():
    write_input(liquid(cells=2))
    mdrun()
    spoil("position/value", 7, flip_a_bit)
    with h5py.File(TRAJECTORY, "r") as file:
        position = file["particles/trajectory/position/value"]
        assert position[6].any()
        with pytest.raises(OSError):
            position[7]


def test_particles_at_rest_are_no_damage():
    write_input(liquid(cells=2))
    mdrun(sets=["system.temperature=0", "run.steps=0"])
    assert not frames()["velocity/value"].any()
    assert convert()[1] == ""


def test_a_growing_trajectory_is_no_damage():
    write_input(liquid(cells=1))
    with running(sets=[FOREVER, "output.trajectory.every=20"]) as process:
        wait_for_rows(process, 20)
        for _ in range(4):
            assert convert()[1] == ""


@pytest.mark.parametrize("version", [1, 2])
def test_a_trajectory_of_each_version_opens_and_is_continued(version):
    """The samples hold steps 0 to 20 of a run that was to take 40."""
    Path("out").mkdir()
    shutil.copy(SAMPLES / f"version-{version}.h5", "out/checkpoint.h5")
    shutil.copy(SAMPLES / f"version-{version}.h5md", TRAJECTORY)
    before = frames()["position/value"]
    assert len(convert()[0]) == 3
    mdrun("--restart", config=SAMPLES / "argon.cfg")
    mdrun(config=SAMPLES / "argon.cfg", out="whole", sets=[sample_stages(version)])
    assert frame_steps() == [0, 10, 20, 30, 40]
    assert np.array_equal(frames()["position/value"][:3], before)
    # Another machine or version may round otherwise, and 40 steps amplify that only a little.
    assert frames()["position/value"] == pytest.approx(frames("whole")["position/value"], abs=1e-3)
    kept, said = convert()
    assert len(kept) == 5 and said == ""
    with h5py.File(TRAJECTORY, "r") as file:
        assert file["parameters"].attrs["format_version"] == version
