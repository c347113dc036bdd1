"""What `spade.run` is asked for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import Field, ValidationError
from pygls.exceptions import JsonRpcInvalidParams

from spade_blocks.args.placeholders import as_text
from spade_lsp.analysis.params import Overrides
from spade_lsp.server.messages import RUN
from spade_lsp.workspace.settings import PerRunSettings, Texts, why_invalid


class RunArguments(PerRunSettings):
    items: Texts = ()
    dry_run: bool = Field(default=False, alias="dryRun")


class RunRequest(NamedTuple):
    uri: str
    until: str | None
    overrides: Overrides
    arguments: RunArguments
    given: Mapping[str, object]
    """As the client sent it."""


def read_request(arguments: object) -> RunRequest:
    match arguments:
        case [str(uri)] | [str(uri), None | []]:
            return read_request([uri, {}])
        case [str(uri), dict(given)]:
            until, params = given.get("until"), given.get("params") or {}
            if isinstance(until, str | None) and isinstance(params, dict):
                overrides = {name: as_text(value) for name, value in params.items()}
                return RunRequest(uri, until, overrides, _validated(given), given)
    raise JsonRpcInvalidParams(f'{RUN} takes a document\'s URI, and optionally {{"until": id, "params": {{…}}, …}}.')


def _validated(given: dict[str, Any]) -> RunArguments:
    try:
        return RunArguments.model_validate(
            {name: each for name, each in given.items() if each is not None}, strict=True
        )
    except ValidationError as error:
        detail = error.errors()[0]
        raise JsonRpcInvalidParams(f"{RUN} cannot use `{detail['loc'][0]}`. {why_invalid(detail)}.") from None
