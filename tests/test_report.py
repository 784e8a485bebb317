import base64
import hashlib
import io
from html.parser import HTMLParser

import numpy as np
import PIL.Image
import pytest
import tifffile

import bie
from bie import nodes as n
from bie.core.display import Picture
from bie.core.image import Grid, Image
from bie.core.model import Ref
from bie.graph.document import Wire
from bie.graph.scheduler import Scheduler
from bie.results import figure, report

SLY = "<script>&amp;'\"{{7*7}}"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.rows, self.texts = [], [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "tr":
            self.rows.append([])

    def handle_data(self, data):
        self.texts.append(data.strip())
        if self.tags and self.tags[-1][0] in ("td", "code") and data.strip():
            self.rows[-1].append(data.strip())


def test_a_report_stands_alone_and_keeps_text_as_text(disc_file, tmp_path):
    sly = disc_file.rename(disc_file.with_name(f"{SLY}.tif"))
    graph = bie.load("segment", {"data.file": sly, "data.unit": "<i>"}).rename("area", SLY)
    result = bie.run(graph)
    result.write(tmp_path)
    page = Page(tmp_path / "report.html")
    assert not {tag for tag, _ in page.tags} & {"script", "i", "link"}
    (link,) = [own[key] for _, own in page.tags for key in ("src", "href") if key in own]
    picture = base64.b64decode(link.removeprefix("data:image/png;base64,"))
    assert PIL.Image.open(io.BytesIO(picture)).width > 600
    assert ["data.file", sly.name, hashlib.sha256(sly.read_bytes()).hexdigest()] in page.rows
    assert ["unit", "<i>", "given"] in page.rows and f"{SLY}: Area" in page.texts
    area, row = result.quantities[SLY], next(row for row in page.rows if row[:1] == [SLY])
    assert float(row[1]) == pytest.approx(area, abs=0.01) and row[-1] == "<i>²"
    assert float(row[2]) == pytest.approx(area.sd, rel=0.05)
    assert [*map(float, row[3].split(" to "))] == pytest.approx(area.interval, abs=area.sd / 10)
    assert f"uncertainty: {result.fits['uncertainty'].stop_reason}" in page.texts
    assert str(tmp_path) not in "".join(page.texts)


def test_a_graph_that_has_not_run_says_so(tmp_path):
    report.write(Scheduler(bie.load("segment")), tmp_path / "report.html")
    assert any("No fit has been run" in text for text in Page(tmp_path / "report.html").texts)


def test_each_density_has_its_own_standard_deviation_beside_it(tmp_path):
    graph = bie.load("abel").add("half", n.Rescale).set(Ref("half", "gain"), 0.5)
    graph = graph.add("other", n.DensityMap).connect(Wire("density", "half", "image"))
    for source, port in ("axis", "axis"), ("beam", "beam"), ("half", "density"):
        graph = graph.connect(Wire(source, "other", port))
    bie.run(graph, out=tmp_path)
    for name in "density", "density_sd":
        whole, half = (tifffile.imread(tmp_path / f"{name}{end}.tif") for end in ("", "-2"))
        assert half.mean() == pytest.approx(whole.mean() / 2, rel=0.02) and whole.mean() > 0


def test_a_wide_picture_keeps_its_few_rows_apart():
    stripes = np.repeat([[0.0], [1], [0], [1], [0]], 3001, axis=1)
    stripes[2, ::7] = np.nan
    content = figure.png([Picture("", Image(stripes, Grid(stripes.shape, (1, 600))))])
    down_the_middle = np.array(PIL.Image.open(io.BytesIO(content)).convert("L"))[60:380, 250]
    assert np.count_nonzero(np.diff(down_the_middle > 128)) == 4 and down_the_middle[160] == 0
