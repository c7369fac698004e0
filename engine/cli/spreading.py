"""The options of commands that may spread their work over a cluster."""

import contextlib
import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from engine.cli.common import read_constants as read_constants
from engine.cli.options import exists
from engine.config import ModelChoice
from engine.errors import InputError

if TYPE_CHECKING:
    from engine.graph.pools import Pool


ClusterAddress = Annotated[
    str | None,
    Option("--cluster", metavar="local|ADDRESS", help="Spread the work over local processes, or a Dask cluster."),
]
Workers = Annotated[
    int | None, Option("--workers", metavar="N", min=1, help="For --cluster local; by default, one for each core.")
]


@dataclass(frozen=True, kw_only=True)
class Spreading:
    """Where independent pieces of work run."""

    cluster: ClusterAddress = None
    workers: Workers = None

    def pool(self, choices: Mapping[str, ModelChoice]) -> "contextlib.AbstractContextManager[Pool | None]":
        """None for this process alone. Each worker opens the models for itself."""
        if self.cluster is None:
            if self.workers:
                raise InputError("--workers goes with --cluster local")
            return contextlib.nullcontext()
        from bridges.cluster import Cluster
        from bridges.models import open_models

        choices = {
            role: each._replace(spec=str(Path(each.spec).absolute())) if exists(each.spec) else each
            for role, each in choices.items()
        }
        return Cluster(self.cluster, workers=self.workers, models=functools.partial(open_models, choices))
