"""The `%` lines before a document, of which Go's yaml.v3 takes fewer than libyaml does."""

import re

from spade_lsp.syntax.nodes import Fault, Origin, Span

_REST_OF_LINE = "[^\r\n\x85\u2028\u2029]*+"
_GAP = rf"(?:\s|#{_REST_OF_LINE})*+"
_DIRECTIVE = re.compile(rf"{_GAP}(?<![ \t])(?P<text>%(?P<name>[^\s#]*+)(?:[ \t]++[^\s#]++)*+){_REST_OF_LINE}")
_DOCUMENT_START = re.compile(rf"{_GAP}(?<![ \t])---(?!\S)")
_VERSION_1_1 = re.compile(r"%YAML[ \t]+0?1\.0?1")


def screen_directives(text: str, origin: Origin) -> tuple[str, list[Fault]]:
    """The text with each faulty directive made a comment, so that the rest can be read, and the faults."""
    directives = _directives_at(text, 0)
    if not directives:
        return text, []
    faults: list[Fault] = []
    accepted: list[Span] = []
    has_version = False
    for directive in directives:
        span, name = Span(*directive.span("text"), origin), directive["name"]
        if name not in ("YAML", "TAG"):
            message = "`%` starts a directive, and Spade knows only `%YAML` and `%TAG`; remove it, or use quotes"
            faults.append(Fault("directive", span, message))
        elif name == "YAML" and not _VERSION_1_1.fullmatch(directive["text"]):
            faults.append(Fault("version", span, "Spade refuses every `%YAML` version but 1.1, and needs none"))
        elif name == "YAML" and has_version:
            faults.append(Fault("version", span, "the `%YAML` directive is repeated"))
        else:
            accepted.append(span)
            has_version |= name == "YAML"
    hidden = [fault.span for fault in faults]
    if accepted and not _DOCUMENT_START.match(text, directives[-1].end()):
        faults.append(Fault("no-start", accepted[-1], "a line with `---` must follow the directives"))
        hidden += accepted
    characters = list(text[: directives[-1].end()])
    for span in hidden:
        characters[span.local_start] = "#"
    return "".join(characters) + text[len(characters) :], faults


def skip_directives(text: str, start: int) -> int:
    """The offset of the `---` that directives at `start` lead up to, or else `start`."""
    directives = _directives_at(text, start)
    marker = _DOCUMENT_START.match(text, directives[-1].end()) if directives else None
    return marker.end() - len("---") if marker else start


def _directives_at(text: str, start: int) -> list[re.Match[str]]:
    found = []
    while directive := _DIRECTIVE.match(text, start):
        found.append(directive)
        start = directive.end()
    return found
