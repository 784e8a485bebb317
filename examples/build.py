"""Rewrites every generated file. Run it in a checkout: `python -m bie.examples.build`."""

import json
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import bie
from bie import catalog
from bie.graph import file
from bie.results import reference

HERE = Path(__file__).parent


def generated() -> dict[Path, str]:
    schema = json.dumps(file.schema(), indent=1) + "\n"
    built_in = [k for k in catalog.node_types().values() if k.__module__.startswith("bie.")]
    files = {
        HERE.parent / "resources" / "graph.schema.json": schema,
        HERE.parent / "docs" / "nodes.md": reference.page(built_in),
    }
    for script in sorted(HERE.glob("*.py")):
        module = import_module(f"bie.examples.{script.stem}")
        if hasattr(module, "outputs"):
            graph = replace(bie.build(*module.outputs()), notes=(module.__doc__ or "").strip())
            files[script.with_suffix(".bie")] = file.dumps(graph, HERE)
    return files


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8", newline="\n")
