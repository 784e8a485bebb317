"""Every page of the manual, followed in an empty folder."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest
from manual import ROOT, Reader, agrees, check_benchmark, forget_plugins
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

import bie
from bie.gui import app
from bie.gui.window import Window

PAGES = [ROOT / "README.md", ROOT / "plugins" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIALS = {
    "segment.md": ["segment"],
    "abel.md": ["abel"],
    "radiography.md": ["radiograph"],
    "tomography.md": ["perforated_disc", "pixel_tomography"],
    "support.md": ["support"],
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def reader(tmp_path, monkeypatch, qapp):
    def open_and_close(source):
        window = Window(tmp_path / "preferences")
        try:
            if source is not None:
                window.session.open(source)
                assert window.session.graph.nodes
        finally:
            window.autosave.close()
            window.session.close()
            window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return 0

    monkeypatch.setattr(app, "launch", open_and_close)
    monkeypatch.chdir(tmp_path)
    for home in "HOME", "USERPROFILE":
        monkeypatch.setenv(home, str(tmp_path))
    monkeypatch.delenv("BIE_PLUGINS")
    yield (reader := Reader())
    reader.close()
    forget_plugins()


@each_page
def test_every_command_and_block_works(page, reader):
    reader.follow(page.read_text("utf-8"))
    assert "result" not in reader.names or reader.names["result"].converged


@pytest.mark.parametrize(
    "text",
    [
        "```ruby\nputs 1\n```",
        "```\nbie examples\n```",
        "```sh\nbie run nothing\n```",
        "Type `bie nodes\nno.such`.",
        "`bie run GRAPH --quickly`",
        '`pip install ".[nothing]"`',
        "`python3 launch.py everything`",
        "`python benchmarks/speed.py nothing`",
        "```sh\nbie --version\n```\n```output\nbie 0.0.1\n```",
    ],
)
def test_a_wrong_page_fails(text, reader):
    with pytest.raises((AssertionError, FileNotFoundError)):
        reader.follow(text)


def test_output_may_differ_only_by_rounding_and_chance():
    assert agrees("  area = 25.10 ± 0.04 mm²", "area = 25.131 ± 0.045 mm²")
    for printed in "25.2 ± 0.04 mm²", "25.1 ± 0.08 mm²", "25.1 mm²", "25.1 ± 0.04 px²":
        assert not agrees("area = 25.10 ± 0.04 mm²", f"area = {printed}")


@pytest.mark.parametrize("name", TUTORIALS)
def test_a_tutorial_names_only_settings_that_its_templates_have(name):
    text = (ROOT / "docs" / name).read_text("utf-8")
    table = re.search(r"\| Setting \|.*?\n\n", text, re.DOTALL)[0]
    graphs = map(bie.load, TUTORIALS[name])
    known = {f"{n}.{key}" for g in graphs for n in g.nodes for key in g[n].kind.settings}
    named = set(re.findall(r"`(\w+\.\w+)`", table))
    assert named and named <= known


def test_the_messages_that_the_tutorials_explain_are_the_ones_given():
    sources = [*ROOT.glob("bie/**/*.py"), *ROOT.glob("plugins/**/*.py")]
    parts = (part for own in sources for part in ast.walk(ast.parse(own.read_text("utf-8"))))
    said = "\n".join(str(part.value) for part in parts if isinstance(part, ast.Constant))
    manual = "".join((ROOT / "docs" / name).read_text("utf-8") for name in TUTORIALS)
    quoted = re.findall(r'^\| "(.+?)" \|', manual, re.MULTILINE)
    assert quoted and [message for message in quoted if message not in said] == []


def test_every_benchmark_finds_what_it_imports():
    for script in ROOT.glob("benchmarks/*.py"):
        check_benchmark(script)


@cache
def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = Path(page.parent, file) if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (file, anchor)
