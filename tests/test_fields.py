"""Stored fields, as other programs read them and as `render` draws them."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

SAMPLES = Path(__file__).parent / "samples"

# Taylor and Green's decaying vortices, with wavenumbers pi and 2 pi.
VORTICES = """\
[domain]
size = [2.0, 1.0]
cell = 0.015625
left = "periodic"
right = "periodic"
bottom = "periodic"
top = "periodic"

[fluid]
density = 2.0
kinematic_viscosity = 0.01

[time]
end = 1.0
step = 0.000625

[initial]
vx = "sin(pi * x) * cos(2 * pi * y)"
vy = "-0.5 * cos(pi * x) * sin(2 * pi * y)"
pressure = "0.5 * (cos(2 * pi * x) + 0.25 * cos(4 * pi * y))"

[output]
fields_every = 0.25
"""


def exact(x, y, time):
    decay = np.exp(-5 * np.pi**2 * 0.01 * time)
    vx, vy = np.sin(np.pi * x) * np.cos(2 * np.pi * y), -0.5 * np.cos(np.pi * x) * np.sin(2 * np.pi * y)
    return {
        "velocity": decay * np.stack([vx, vy], axis=-1),
        "vorticity": decay * 2.5 * np.pi * np.sin(np.pi * x) * np.sin(2 * np.pi * y),
        "pressure": decay**2 * 0.5 * (np.cos(2 * np.pi * x) + 0.25 * np.cos(4 * np.pi * y)),
    }


def assert_near(found, wanted, share):
    assert found.shape == wanted.shape
    assert np.abs(found - wanted).max() < share * np.abs(wanted).max()


@pytest.fixture
def vortices(finwake):
    Path("vortices.toml").write_text(VORTICES)
    finwake("run", "vortices.toml", "--out", "run")


def read_xdmf(path):
    reader = vtkXdmfReader()
    reader.SetFileName(path)
    reader.UpdateInformation()
    for time in reader.GetOutputInformation(0).Get(vtkStreamingDemandDrivenPipeline.TIME_STEPS()):
        reader.UpdateTimeStep(time)
        grid = reader.GetOutputDataObject(0)
        yield time, np.array([grid.GetPoint(index) for index in range(grid.GetNumberOfPoints())]), grid.GetPointData()


def test_h5py_reads_an_exact_flow_on_a_grid_that_is_not_square(vortices):
    with h5py.File("run/fields.h5") as fields:
        assert list(fields["time"]) == [0, 0.25, 0.5, 0.75, 1]
        assert fields.attrs["format_version"] == 1 and "kinematic_viscosity = 0.01" in fields.attrs["case"]
        x, y = np.meshgrid(fields["x"], fields["y"])
        assert x.shape == (64, 128)
        for index, time in enumerate(fields["time"]):
            for (name, wanted), share in zip(exact(x, y, time).items(), (0.005, 0.01, 0.05), strict=True):
                assert_near(fields[name][index], wanted, share)
        assert_near(fields["velocity"][0], exact(x, y, 0)["velocity"], 2**-13)
        assert fields["velocity"].id.get_storage_size() < fields["velocity"].nbytes / 2


def test_vtk_finds_the_flow_at_the_right_places_and_times(vortices):
    times = []
    for time, points, data in read_xdmf("run/fields.xdmf"):
        times.append(time)
        assert not points[:, 2].any() and points.max(axis=0)[:2] == pytest.approx([2, 1], abs=0.01)
        wanted = exact(points[:, 0], points[:, 1], time)
        assert_near(vtk_to_numpy(data.GetArray("vorticity")), wanted["vorticity"], 0.01)
        assert_near(vtk_to_numpy(data.GetArray("velocity"))[:, :2], wanted["velocity"], 0.005)
    assert times == [0, 0.25, 0.5, 0.75, 1]


def test_vtk_moves_the_grid_with_the_body_that_it_follows(finwake):
    following = ["--set", "domain.follow=fish", "--set", "domain.cell=0.04", "--set", "output.fields_every=3"]
    travel = finwake.json("run", "swim", *following)["bodies"]["fish"]["displacement"][0]
    lefts = [points[0, 0] for _, points, _ in read_xdmf("runs/swim/fields.xdmf")]
    assert travel < -0.5 and lefts[-1] - lefts[0] == pytest.approx(travel, abs=0.25)


def test_render_draws_the_chosen_part_at_the_chosen_size(finwake, vortices):
    def reddened(*words):
        picture = Image.open(finwake.json("render", "run", "--size", "500x400", *words)["file"])
        assert picture.size == (500, 400)
        red, _, blue = picture.convert("RGB").getpixel((230, 190))
        return red - blue

    assert reddened("--crop", "0,1,0,0.5") > 50 and reddened("--crop", "0,1,0.5,1") < -50
    early, late = (reddened("--crop", "0,1,0,0.5", "--range", 30, "--time", time) for time in (0, 1))
    assert 0 < late < reddened("--crop", "0,1,0,0.5", "--range", 30, "--average", "--from", 0) < early
    finwake("render", "run", "--field", "speed", "--from", 0.25, "--out", "speed.gif")
    assert Image.open("speed.gif").n_frames == 4
    assert "--overwrite" in finwake.refusal("render", "run", "--out", "speed.gif")
    assert "from time 0 to 1" in finwake.refusal("render", "run", "--time", 7)
    assert "--crop 0,2,0,1" in finwake.refusal("render", "run", "--crop", "5,6,0,1")


def test_the_first_versions_of_the_case_and_of_the_fields_still_open(finwake):
    assert finwake.json("run", SAMPLES / "case-1.toml", "--check")["cells"] == [16, 12]
    shutil.copy(SAMPLES / "fields-1.h5", "fields.h5")
    drawn = finwake.json("render", ".", "--field", "vx")
    assert drawn["times"] == [0.5] and Image.open(drawn["file"]).width > 1000
    with h5py.File("fields.h5", "r+") as fields:
        fields.attrs["format_version"] = np.uint32(2)
    assert "newer release" in finwake.refusal("render", ".")
