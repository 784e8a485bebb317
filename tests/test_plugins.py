"""The tutorial's own files, in a folder and as an installed package."""

import re
import runpy
import tomllib
from pathlib import Path

import pytest
from manual import forget_plugins

import bie
from bie import catalog, nodes, templates
from bie.cli import main

PAGE = (Path(__file__).parent.parent / "docs" / "plugins.md").read_text("utf-8")


def block(language):
    return re.search(rf"```{language} file=\S+\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (own := tmp_path / "plugins").mkdir()
    (own / "vignette.py").write_text(block("python"), "utf-8")
    runpy.run_path(str(own / "vignette.py"), run_name="__main__")
    monkeypatch.setenv("BIE_PLUGINS", str(own))
    monkeypatch.chdir(tmp_path)
    forget_plugins()
    yield own
    forget_plugins()


def test_a_dropped_file_gives_a_template_with_error_bars(folder, disc_file):
    strength = bie.run("vignetted").quantities["lens.strength"]
    assert strength == pytest.approx(0.15, abs=3 * strength.sd) and strength.sd < 1e-3
    bie.run_batch("vignetted", {"simulate.seed": [1]}, out="seeds", jobs=1, figures=False)
    assert "lens.strength_sd" in Path("seeds/table.csv").read_text("utf-8")
    assert "vignetted" in templates.suited(disc_file)


def test_a_package_adds_nodes_and_templates_by_entry_point(folder, monkeypatch, tmp_path):
    project, site = tomllib.loads(block("toml"))["project"], tmp_path / "site"
    (examples := site / "bie_lab" / "examples").mkdir(parents=True)
    (folder / "vignette.py").rename(site / "bie_lab" / "__init__.py")
    (folder / "vignetted.bie").rename(examples / "vignetted.bie")
    (about := site / "bie_lab-1.0.dist-info").mkdir()
    (about / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    ((name, module),) = project["entry-points"]["bie.plugins"].items()
    (about / "entry_points.txt").write_text(f"[bie.plugins]\n{name} = {module}\n")
    monkeypatch.syspath_prepend(site)
    assert bie.run("vignetted", out="out").converged
    assert '"bie-lab": "1.0"' in Path("out/summary.json").read_text()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("import numpy as np", "import nowhere", "failed to load. ModuleNotFoundError"),
        ("import numpy as np", "def (", "failed to load. SyntaxError"),
        ("import numpy as np", "raise SystemExit(3)", "failed to load. SystemExit"),
        ('"lab.vignette"', '"imaging.blur"', "has that id already"),
        ("reach: float)", ")", r"evaluate\(image, strength, reach\)"),
        ("output = Image", "", "needs an output"),
    ],
)
def test_a_broken_plugin_gives_a_warning_and_placeholders(folder, old, new, reason):
    (folder / "vignette.py").write_text(block("python").replace(old, new), "utf-8")
    with pytest.warns(catalog.PluginWarning, match=f"vignette.py.*{reason}"):
        graph = bie.load("vignetted")
    assert len(catalog.problems()) == 1
    assert catalog.node_types()["imaging.blur"] is nodes.Blur
    bie.save("again.bie", graph)
    assert Path("again.bie").read_bytes() == (folder / "vignetted.bie").read_bytes()
    with pytest.raises(bie.BieError, match=r"'lab\.vignette' is not installed"):
        bie.run(graph)


def test_a_broken_template_does_not_hide_the_others(folder, capsys):
    (folder / "cut.bie").write_text("{")
    assert main(["examples"]) == 0 and "cut.bie" in capsys.readouterr().out
    assert "segment" in templates.templates()
