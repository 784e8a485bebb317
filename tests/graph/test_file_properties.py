"""Seeded: any graph survives saving, no damage gives a traceback, and no kill breaks a file."""

import json
import random
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace

import numpy as np

import bie
from bie import catalog
from bie import nodes as n
from bie.core.array_settings import Pixels, Points
from bie.core.fields import Choice, File, Number
from bie.core.model import Ref
from bie.core.node import Solver
from bie.graph import file
from bie.graph.document import Fitted, Graph, Label, Wire
from bie.graph.scheduler import Scheduler
from bie.graph.solving import with_fitted

TEXTS = ["a", "µ Φ 𝛑", "<b>&amp;", "[\n 1,\n 2\n ]", '"\\', "path", "1e3", "a/b", "null", "\u2028x"]
NUMBERS = [0, 1, 3, 7, -0.0, 0.1, 1 / 3, -2.5, 5e-324, 1.7e308, 2**53, 123456.789]


def any_value(chance, setting, folder):
    numbers = np.random.default_rng(chance.getrandbits(32))
    if isinstance(setting, Number):
        return chance.choice(NUMBERS)
    if isinstance(setting, Choice):
        return chance.choice(setting.choices)
    if isinstance(setting, File):
        return folder / chance.choice(["", "..", "sub dir"]) / f"{chance.choice(TEXTS)}.tif"
    if isinstance(setting, Pixels):
        return numbers.choice([*NUMBERS, np.nan, -np.inf], (2, 3))
    if isinstance(setting, Points):
        marks = {"corners": [chance.randrange(4)], "locked": [chance.randrange(4)]}
        return [{"id": id, "points": numbers.normal(size=(6, 2)), **marks} for id in (7, 2)]
    rows = {"rows": numbers.random((4, 4)).tolist(), "step": 0.1, "middle": -1 / 3}
    return chance.choice([*TEXTS, "0:90:7.5", (1, 2, 3, 4), numbers.random(3), {"4": 0.1}, rows])


def any_graph(seed, folder):
    """Made by edits, so valid: those that the document refuses are passed over."""
    chance, kinds = random.Random(seed), list(catalog.node_types().values())
    graph = Graph(notes=chance.choice(TEXTS))
    for number, kind in enumerate([kinds[seed % len(kinds)], *chance.choices(kinds, k=9)]):
        place = chance.choice([None, (chance.uniform(-9e3, 9e3), chance.random())])
        name = f"{chance.choice([own for own in TEXTS if own.isprintable()])}{number}"
        graph = graph.add(name, kind, place)
        for key, setting in kind.settings.items():
            with suppress(bie.BieError):
                graph = graph.set(Ref(name, key), any_value(chance, setting, folder))
                if setting.can_vary and chance.random() < 0.5:
                    found = Fitted(setting.parse(any_value(chance, setting, folder)), str(seed))
                    graph = graph.changed(name, fitted={**graph[name].fitted, key: found})
    for _ in range(80):
        source, target = chance.choices(list(graph.nodes), k=2)
        with suppress(bie.BieError, IndexError):
            if issubclass(graph[source].kind, Solver) and chance.random() < 0.5:
                graph = graph.vary(source, chance.choice(graph.variables(target)))
            else:
                port = chance.choice(list(graph[target].kind.ports))
                graph = graph.connect(Wire(source, target, port))
    label = Label(chance.choice(["frame", "note"]), chance.choice(TEXTS), -0.1, 2.0, 30.5, 1 / 0.3)
    return replace(graph.changed(target, bypassed=seed % 2 == 0), labels=(label,))


def exactly(value):
    """Everything in a value, down to the bits, and with no help from the code that saves it."""
    if isinstance(value, np.ndarray | float):
        return np.shape(value), np.asarray(value).tobytes()
    if isinstance(value, dict):
        return [(key, exactly(own)) for key, own in value.items()]
    if isinstance(value, tuple | list):
        return list(map(exactly, value))
    if names := getattr(type(value), "__dataclass_fields__", None):
        return type(value), exactly({k: getattr(value, k) for k in names if k != "identity"})
    return value


def test_any_valid_graph_survives_exactly(tmp_path):
    wires = 0
    for seed in range(len(catalog.node_types())):
        graph = any_graph(seed, tmp_path)
        file.save(graph, tmp_path / "a.bie")
        assert exactly(bie.load(tmp_path / "a.bie")) == exactly(graph), seed
        wires += len(list(graph.wires())) + len(graph.varied)
    assert wires > 500


def test_a_fit_that_ended_on_a_limit_opens_again(tmp_path):
    graph = bie.build(n.Circle(name="disc"))
    graph = with_fitted(Scheduler(graph), {Ref("disc", "radius"): 0.0}).graph
    bie.save(tmp_path / "a.bie", graph)
    assert Scheduler(bie.load(tmp_path / "a.bie")).key("disc") == Scheduler(graph).key("disc")


STRANGE = [None, True, -1, 0, 1e308, 10**400, "", "data", "\0", "\ud800", "a.b", [], [[]], {}]
STRANGE += [[1, [2]], ["data", "data"], {"path": 1}, {"path": "\0"}, [[0, 0]] * 3, {"0": "x"}]


def mangled(chance, text):
    if chance.random() < 0.25:
        at = chance.randrange(len(text))
        return text[:at] + chance.choice([b"", b"\xff", b"[" * 9999, b"NaN"]) + text[at + 3 :]
    whole = json.loads(text)
    places, waiting = [], [whole]
    while waiting:
        own = waiting.pop()
        for key in list(own) if isinstance(own, dict) else range(min(len(own), 2)):
            places.append((own, key))
            waiting += [own[key]] * isinstance(own[key], dict | list)
    (own, key), (other, its) = chance.choices(places, k=2)
    if chance.random() < 0.2:
        del own[key]
    else:
        own[key] = chance.choice([*STRANGE, *[json.loads(json.dumps(other[its]))] * 5])
    return json.dumps(whole).encode()


def test_a_mangled_file_opens_or_is_refused_by_name(tmp_path):
    graphs = [bie.run("segment").graph, *(any_graph(seed, tmp_path) for seed in range(40))]
    texts, refused = [file.dumps(graph, tmp_path).encode() for graph in graphs], 0
    for seed in range(1000):
        chance = random.Random(seed)
        (path := tmp_path / "a.bie").write_bytes(
            mangled(chance, chance.choice(texts[:1] * 9 + texts))
        )
        try:
            graph = bie.load(path)
        except bie.BieError as error:
            refused += 1
            assert str(error).startswith(f"Cannot open {path}: ")
            continue
        assert file.loads(file.dumps(graph, tmp_path).encode(), tmp_path, catalog.node_types())
        for name in graph.solvers():
            with suppress(bie.BieError):
                Scheduler(graph).key(name)
    assert 500 < refused < 1000


SAVER = """
import itertools, sys
from pathlib import Path
from bie.core.files import write_atomically

target, *sources = map(Path, sys.argv[1:])
for content in itertools.cycle([source.read_bytes() for source in sources]):
    write_atomically(target, content)
    print(flush=True)
"""


def test_a_kill_during_saves_leaves_a_whole_file(tmp_path, monkeypatch):
    """The saver is the step that `file.save` ends in, since alone it starts in no time."""
    written = {}
    monkeypatch.setattr(file, "write_atomically", written.__setitem__)
    for side in 200, 300:
        pixels = np.random.default_rng(0).random((side, side))
        bie.save(tmp_path / f"{side}.bie", n.LoadImage(array=pixels))
    for path, content in written.items():
        path.write_bytes(content)
    chance, target = random.Random(0), tmp_path / "a.bie"
    for _ in range(15):
        command = [sys.executable, "-c", SAVER, target, *written]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as saver:
            assert saver.stdout.readline()
            time.sleep(chance.uniform(0, 0.02))
            saver.kill()
        assert target.read_bytes() in written.values()
    assert list(tmp_path.glob(".bie-*.tmp")), "no kill fell within a save"


def test_five_thousand_nodes_are_saved_and_evaluated(tmp_path):
    node = n.PixelGrid(2, 2)
    for number in range(4999):
        node = n.Rescale(node, offset=1, name=str(number))
    bie.save(tmp_path / "long.bie", node)
    graph = bie.load(tmp_path / "long.bie")
    assert (Scheduler(graph).value(list(graph.nodes)[-1]).data == 4999).all()
