"""Links that open the result viewer, for a client that has one."""

import json
from typing import NamedTuple
from urllib.parse import quote


class ViewerLinks(NamedTuple):
    uri: str
    block: str

    def to(self, file: str | None = None) -> str:
        arguments = json.dumps([self.uri, self.block, *[file] * bool(file)])
        return f"command:spade.showResult?{quote(arguments, safe='')}"
