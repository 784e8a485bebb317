"""Rewrites every generated file. Run it in a checkout: `python -m bie.examples.build`."""

import json
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import bie
from bie import catalog, nodes
from bie.graph import file
from bie.results import reference

ROOT = Path(__file__).parent.parent


def generated() -> dict[Path, str]:
    shipped = [own for own in catalog.plugins() if Path(str(own.__file__)).is_relative_to(ROOT)]
    kinds = {k: kind for own in (nodes, *shipped) for k, kind in catalog.declared_in(own).items()}
    files = {
        ROOT / "resources" / "graph.schema.json": json.dumps(file.schema(), indent=1) + "\n",
        ROOT / "docs" / "nodes.md": reference.page([kinds[id] for id in sorted(kinds)]),
    }
    for package in (bie, *shipped):
        examples = import_module(f"{package.__name__}.examples")
        folder = Path(str(examples.__file__)).parent
        for script in sorted(folder.glob("*.py")):
            module = import_module(f"{examples.__name__}.{script.stem}")
            if hasattr(module, "outputs"):
                graph = replace(bie.build(*module.outputs()), notes=(module.__doc__ or "").strip())
                for name, position in getattr(module, "POSITIONS", {}).items():
                    graph = graph.changed(name, position=position)
                files[script.with_suffix(".bie")] = file.dumps(graph, folder)
    return files


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8", newline="\n")
