"""Which function each bundled block is, and what its manifest declares."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from spade_blocks.args.declarations import ARG_TYPES, ArgDeclaration, read_declaration
from spade_blocks.args.parsing import parse_arg
from spade_blocks.args.paths import LocalPath, PathArg, Url


@dataclass(frozen=True)
class BundledBlock:
    name: str
    implementation: str
    """`module.function` within its collection. The function's parameters are named as the manifest's inputs."""
    takes: Literal["tables", "table-files", "working-folder"]
    """A table block gets its wired inputs as tables or, if reading is its job, as files. It returns a `TableResult`."""
    arg_checker: str | None = None
    """The function that raises for the faults, and may return the warnings, that show in the args alone."""
    source_lister: str | None = None
    """For a block that may read a folder, the function that lists the files that it would read."""
    keeps_columns: bool = False
    """Whether its result has every column of its one table, and no others but those that its args name as new."""
    result_storer: str | None = None
    """For a table block without the output `result`, the function that takes the working folder and the table."""
    stacked_input: str | None = None
    """The collection whose tables, if they have the very same columns, make the result one after the other."""

    def load(self, function: str) -> Callable[..., Any]:
        """One of another collection is named as `collection.module.function`."""
        collection = f"{self.name.partition('.')[0]}." if function.count(".") == 1 else ""
        module, _, name = f"spade_blocks.{collection}{function}".rpartition(".")
        loaded: Callable[..., Any] = getattr(import_module(module), name)
        return loaded

    @cached_property
    def args(self) -> dict[str, ArgDeclaration]:
        return {name: read_declaration(port) for name, port in self._inputs.items() if port["type"] in ARG_TYPES}

    @cached_property
    def wired_inputs(self) -> dict[str, str]:
        """Names and types."""
        return {name: port["type"] for name, port in self._inputs.items() if port["type"] not in ARG_TYPES}

    def label_of(self, port: str) -> str:
        """What messages call the table on that input."""
        return "the table" if len(self.wired_inputs) == 1 else f"the {port} table"

    def parse_args(self, values: Mapping[str, object], function: Callable[..., Any]) -> dict[str, Any]:
        """Those that the function takes. Some args, such as `format`, are only notes for the reader."""
        taken = inspect.signature(function).parameters
        return {name: parse_arg(name, values.get(name), arg) for name, arg in self.args.items() if name in taken}

    def source_uri(self, values: Mapping[str, object]) -> PathArg | None:
        """The file that its args name for reading, if they do."""
        paths = (parse_arg(name, values.get(name), arg) for name, arg in self.args.items() if arg.syntax == "read-file")
        return next((path for path in paths if isinstance(path, LocalPath | Url)), None)

    @cached_property
    def _inputs(self) -> dict[str, dict[str, Any]]:
        from ruamel.yaml import YAML  # Slow to import, and asking whether a block exists needs no manifest.

        collection, _, stem = self.name.partition(".")
        manifest = YAML(typ="safe").load(Path(__file__).parent / collection / "blocks" / f"{stem}.yaml")
        return dict(manifest["inputs"])


BLOCKS = {
    block.name: block
    for block in (
        BundledBlock("base.aggregate", "summaries.aggregate", "tables", "summaries.check_aggregate"),
        BundledBlock("base.csv_to_parquet", "conversions.csv_to_parquet", "table-files"),
        BundledBlock("base.filter_rows", "queries.filter_rows", "tables", "queries.check_filter", keeps_columns=True),
        BundledBlock("base.group_by", "summaries.group_by", "tables", "summaries.check_group_by"),
        BundledBlock("base.join", "joins.join", "tables"),
        BundledBlock("base.map_files", "fan_out.map_files", "working-folder"),
        BundledBlock("base.map_list", "fan_out.map_list", "working-folder", "fan_out.check_list"),
        BundledBlock("base.map_range", "fan_out.map_range", "working-folder", "fan_out.check_range"),
        BundledBlock("base.mutate", "queries.mutate", "tables", "queries.check_mutation", keeps_columns=True),
        BundledBlock("base.parquet_to_csv", "conversions.parquet_to_csv", "tables"),
        BundledBlock("base.pivot", "reshaping.pivot", "tables", "reshaping.check_pivot"),
        BundledBlock("base.reduce_collection", "fan_out.reduce_collection", "working-folder"),
        BundledBlock("base.reduce_join", "joins.reduce_join", "tables"),
        BundledBlock("base.reduce_stack", "stacking.reduce_stack", "tables", stacked_input="tables"),
        BundledBlock("base.select_columns", "queries.select_columns", "tables", "queries.check_selection"),
        BundledBlock(
            "data.list", "sources.list_files", "working-folder", "sources.check_listing", "sources.sources_of_list"
        ),
        BundledBlock("data.read", "sources.read", "working-folder", "sources.check_read"),
        BundledBlock(
            "data.read_collection",
            "sources.read_collection",
            "working-folder",
            "sources.check_pattern",
            "sources.sources_of_collection",
        ),
        BundledBlock("data.stat", "sources.stat", "working-folder"),
        BundledBlock("data.write", "destinations.write", "working-folder", "destinations.check_file_destination"),
        BundledBlock(
            "data.write_collection",
            "destinations.write_collection",
            "working-folder",
            "destinations.check_folder_destination",
        ),
        BundledBlock(
            "table.expect", "expectations.expect", "tables", "expectations.check_expectations", keeps_columns=True
        ),
        BundledBlock(
            "table.read", "reading.read", "table-files", "reading.check_read", "data.sources.sources_of_table"
        ),
        BundledBlock(
            "table.split", "splitting.split", "tables", "splitting.check_split", result_storer="storing.store_items"
        ),
        BundledBlock(
            "table.write",
            "writing.write",
            "tables",
            "writing.check_destination",
            result_storer="storing.store_at_destination",
        ),
    )
}
