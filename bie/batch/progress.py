"""How far a batch has come, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bie.batch import Batch


@contextmanager
def progress_bar(batch: Batch) -> Iterator[Callable[[Batch], None]]:
    """On a terminal, a bar and a line for each fault. In a log, a line for every run."""
    from tqdm import tqdm

    told, total = 0, len(batch.rows)

    def watch(_: Batch) -> None:
        nonlocal told
        for row in batch.done[told:]:
            told += 1
            if row.message or (bar.disable and not row.resumed):
                line = f"{told}/{total} {row.folder.name}: {row.status}. {row.message}"
                tqdm.write(line.rstrip(), sys.stderr)
            bar.update()

    with tqdm(total=total, unit="run", disable=None, leave=False) as bar:
        yield watch
