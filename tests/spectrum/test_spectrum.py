from functools import cache

import numpy as np
import pytest
from helpers import assert_sound, assert_survives_saving, disc
from scipy import integrate

import bie
import bie_spectrum as s
from bie import catalog
from bie import nodes as n

POWER_LAW = "energy (keV),mu\n10,10\n10000,0.01\n"
"""mu is 100 / energy."""


def path(value, unit="cm"):
    return n.LoadImage(array=np.atleast_2d(value), pixel_size=1, unit=unit)


def passed(spectrum, *materials):
    return bie.evaluate(s.Transmission(list(materials), spectrum)).data.item()


def table(folder, text):
    (folder / "table.csv").write_text(text, "utf-8")
    return folder / "table.csv"


@cache
def samples():
    mass = path(1 + disc(3, shape=(8, 9)), "mm")
    tube = s.Filter("Cu", spectrum=s.Bremsstrahlung(140, count=9), thickness=0.2)
    screen = s.Response("CsI", spectrum=tube, thickness=0.5, density=4.5)
    layers = [s.Material("Fe", path=mass), s.Material("H2O", path=n.Rescale(mass, 3))]
    counter = s.Response(spectrum=s.SingleEnergy(60), signal="count")
    return bie.build(s.Transmission(layers, screen, mass), s.Transmission(layers[:1], counter))


@pytest.mark.parametrize(
    "kind", [k for k in catalog.declared_in(s).values() if k is not s.LoadSpectrum], ids=str
)
def test_derivatives_of_every_node(kind):
    assert_sound(kind, samples())


def test_every_node_survives_save_and_load(tmp_path):
    assert_survives_saving(samples(), tmp_path)


@pytest.mark.parametrize(
    ("formula", "energy", "nist"), [("H2O", 100, 0.1707), ("Al", 60, 0.2778), ("Pb", 500, 0.1614)]
)
def test_coefficients_match_published_ones_in_any_unit(formula, energy, nist):
    for length, unit in (2, "cm"), (20, "mm"), (2e4, "µm"):
        share = passed(s.SingleEnergy(energy), s.Material(formula, path=path(length, unit)))
        assert -np.log(share) / 2 == pytest.approx(nist, rel=5e-3)


def test_the_whole_chain_is_an_integral_over_energy(tmp_path):
    file = table(tmp_path, POWER_LAW)
    tube = s.Filter(file=file, spectrum=s.Bremsstrahlung(2000, count=400), thickness=5, density=4)
    screen = s.Response(file=file, spectrum=tube, thickness=10, density=3)

    def signal(mass):
        def at(e):
            return (2000 / e - 1) * np.exp(-(2 + mass) * 100 / e) * e * -np.expm1(-300 / e)

        return integrate.quad(at, 200, 2000)[0]

    layers = (s.Material(file=file, path=path(mass)) for mass in (4, 5))
    assert passed(screen, *layers) == pytest.approx(signal(9) / signal(0), rel=1e-4)


def test_no_table_is_used_beyond_its_range(tmp_path):
    with pytest.raises(bie.BieError, match="to 800 keV"):
        passed(s.Bremsstrahlung(4000), s.Material("W", path=path(1)))
    with pytest.raises(bie.BieError, match="covers 10 to 10000 keV"):
        passed(s.SingleEnergy(9), s.Material(file=table(tmp_path, POWER_LAW), path=path(1)))


@pytest.mark.parametrize(
    "text",
    [
        POWER_LAW,
        "10 10\n10000 0.01\n",
        "6 keV lead\nEnergy (MeV);mu/rho (cm2/g)\n10;0,01\n0,01;10\n",
        "energy\tmu\neV\tcm2/g\n1e4\t10\n1e7\t0.01\n",
    ],
)
def test_a_tables_heading_gives_its_unit(tmp_path, text):
    material = s.Material(file=table(tmp_path, text), path=path(1))
    assert passed(s.SingleEnergy(200), material) == pytest.approx(np.exp(-0.5))


def test_an_absorption_edge_is_two_rows(tmp_path):
    file = table(tmp_path, "energy,mu\n100,4\n50,8\n50,2\n25,4\n")
    shares = [
        passed(s.SingleEnergy(e), s.Material(file=file, path=path(1))) for e in (49.99, 50.01)
    ]
    assert -np.log(shares) == pytest.approx([2, 8], rel=1e-3)


def test_a_spectrum_file_must_say_what_is_ambiguous(tmp_path):
    with pytest.raises(bie.BieError, match="may not be in keV"):
        bie.evaluate(s.LoadSpectrum(table(tmp_path, "energy,photons\n1,5\n2,3\n3,1\n")))
    uneven = table(tmp_path, "energy,photons\n0,0\n20,1\n40,1\n100,1\n")
    with pytest.raises(bie.BieError, match="bins or density"):
        bie.evaluate(s.LoadSpectrum(uneven))
    assert bie.evaluate(s.LoadSpectrum(uneven, "bins")).data.tolist() == [[20, 40, 100], [1, 1, 1]]
    assert bie.evaluate(s.LoadSpectrum(uneven, "density")).data[1].tolist() == [20, 40, 60]


@pytest.mark.parametrize(
    ("formula", "unit", "complaint"),
    [
        ("water", "cm", "not a formula"),
        ("Es", "cm", "no coefficients"),
        ("D2O", "cm", "deuterium"),
        (None, "cm", "Set its formula"),
        ("Al", "px", "real lengths"),
    ],
)
def test_a_material_that_cannot_be_looked_up_is_refused(formula, unit, complaint):
    with pytest.raises(bie.BieError, match=complaint):
        bie.evaluate(s.Material(formula, path=path(1, unit)))


def test_figure_6_recovers_both_interfaces_and_densities():
    result, pixel = bie.run("figure6"), 0.15
    assert result.converged and max(result["outer_error"], result["inner_error"]) < 0.2 * pixel
    found = result["aluminium.density"], result["iron.density"]
    assert found == pytest.approx((2.7, 7.87), rel=0.01)
