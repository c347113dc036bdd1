"""Words libyaml's errors for people who are not YAML experts, and puts each where the mistake was made."""

import re
from urllib.parse import unquote

from ruamel.yaml.error import MarkedYAMLError

from spade_lsp.syntax.escapes import find_escapes
from spade_lsp.syntax.nodes import Fault, Origin, Pair, ScalarNode, Span
from spade_lsp.syntax.source import skip

_REST_OF_LINE = re.compile(r"[^\r\n]*[^\s]")
_WORD = re.compile(r"\S+")
_WITH_PLACEHOLDERS = re.compile(r"(?:[ \t]*(?:\$\{[^{}\n]*\}|[^\s,\[\]{}]))*")
_DIRECTIVE = re.compile("(?m)^%")
_TABS = re.compile(r"\t+")
# As pasted from a web page or a word processor, where YAML needs a space.
_ODD_SPACE = re.compile(r"(?m)(?:^[ -]*|^[ -]*\w+:)([\xa0\u2000-\u200b\u202f\u3000])")
_MISALIGNED = "this does not line up with the keys or dashes above it; check its indentation and quotes"
_UNCLOSED_QUOTE = "this quote is never closed"
_BACKSLASH = "a backslash starts an escape inside double quotes; use single quotes"
_ESCAPED_SLASH = "Spade refuses the escape `\\/`; write `/` without the backslash"
_BAD_CODE_POINT = "this escape is no character; write the character itself, or `\\U` and its eight digits"
_BAD_TAG_DIRECTIVE = "a `%TAG` directive takes a handle and a prefix, as in `%TAG !e! tag:example.org,2000:`"
_STRAY_DIRECTIVE = "`%` starts a directive, and this one is malformed, repeated or not at the top of the file"
_UNICODE_ESCAPE = re.compile(r"\\(?:u.{4}|U.{8})")
_SURROGATE_PAIRS = re.compile(r"(?:\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})+")
_PERCENT_ESCAPES = re.compile(r"(?:%[c-fC-F][0-9a-fA-F])(?:%[0-9a-fA-F]{2})+")
_INNER_QUOTE = {
    "'": "this `'` ends the quoted text early; put double quotes around the whole, or write it as `''`",
    '"': 'this `"` ends the quoted text early; put single quotes around the whole, or write it as `\\"`',
}
_QUOTED_VALUE = re.compile(r"""(?:[:-] |[\[{,]) *+(?P<text>'(?:[^'\n]|'')*+'|"(?:[^"\\\n]|\\.)*+")|(?<!\S)#.*""")
_MORE_TEXT = re.compile(r"[^\s,\]}:#]")
_MORE_WORDS = re.compile(r"[ \t]++(?![\w-]++:\s)[^\s,\]}:#]")
_OPENS_BLOCK_VALUE = re.compile(r"[ -]*+[\w-]++: ++")
_DOUBLE_QUOTED = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_PATH_TO_A_FOLDER = re.compile(r'(?m)"[^"\n]*+(?<=\\)"(?=[ \t]*+(?:[,\]}#\r]|$))')

# By context: the mistake is where the construct began, which can be far from where libyaml gave up.
_AT_OPENING = {
    "while parsing a flow sequence": "this `[` is never closed, or a comma is missing inside it",
    "while parsing a flow mapping": "this `{` is never closed, or a comma is missing inside it",
    "while scanning an alias": "`*` starts an alias, so text that starts with it needs quotes",
    "while scanning an anchor": "`&` starts an anchor, so text that starts with it needs quotes",
    "while scanning a simple key": "a key needs a colon and a space after it",
    "while scanning a %TAG directive": _BAD_TAG_DIRECTIVE,
    "while parsing a tag directive": _BAD_TAG_DIRECTIVE,
    "while scanning a tag directive": _BAD_TAG_DIRECTIVE,
    "while parsing a %TAG directive": _BAD_TAG_DIRECTIVE,
}
_AT_PROBLEM = {
    "did not find expected key": _MISALIGNED,
    "did not find expected '-' indicator": _MISALIGNED,
    "did not find expected <document start>": _MISALIGNED,
    "did not find expected node content": "a value or a closing bracket is missing here",
    "mapping values are not allowed in this context": (
        "a colon cannot stand here; line the key up with its neighbours, or put the value in quotes"
    ),
    "block sequence entries are not allowed in this context": "a list item must start on a line of its own",
    "found character that cannot start any token": "text that starts with this character needs quotes",
}


def explain(error: MarkedYAMLError, text: str, origin: Origin, last_scalar: ScalarNode | None) -> Fault:
    problem, at = str(error.problem), min(error.problem_mark.index, len(text))

    def fault(start: int, extent: re.Pattern[str], message: str) -> Fault:
        return Fault("syntax", Span(start, skip(extent, text, start), origin), message)

    if text.startswith("\t", at):
        tabs = Span(at, skip(_TABS, text, at), origin)
        return Fault("tab", tabs, "YAML is indented with spaces, never tabs", Span(at, len(text), origin))
    line_above = text.rfind("\n", 0, max(text.rfind("\n", 0, at), 0)) + 1
    if odd := _ODD_SPACE.search(text, line_above, skip(_REST_OF_LINE, text, at)):
        message = f"this looks like a space, but is U+{ord(odd[1]):04X}; type a plain space"
        return Fault("syntax", Span(*odd.span(1), origin), message)
    if last_scalar and last_scalar.local_end == at and text.startswith("${", at - 1):
        return _unquoted_placeholder(last_scalar.local_start, text, origin)
    if last_scalar and _closes_on_later_line(at, last_scalar, text):
        return _unclosed_quote(last_scalar.local_start, text, origin)
    if problem in ("found unexpected end of stream", "found unexpected document indicator"):
        return _inner_quote(error.context_mark.index, text, origin) or _unclosed_quote(
            error.context_mark.index, text, origin
        )
    if problem == "found invalid Unicode character escape code":
        return _bad_code_point(text.rfind("\\", 0, at), text, origin)
    if error.context == "while parsing a quoted scalar":
        opening, backslash = error.context_mark.index, text.rfind("\\", 0, at + 1)
        whole = _PATH_TO_A_FOLDER.match(text, opening) or _DOUBLE_QUOTED.match(text, opening)
        return Fault(
            "escape", Span(backslash, backslash + 2, origin), _BACKSLASH, whole and Span(*whole.span(), origin)
        )
    if inner := _inner_quote(at, text, origin):
        return inner
    if error.context in _AT_OPENING:
        return fault(error.context_mark.index, _REST_OF_LINE, _AT_OPENING[error.context])
    if directives := list(_DIRECTIVE.finditer(text, line_above, at + 1)):
        return fault(directives[-1].start(), _REST_OF_LINE, _STRAY_DIRECTIVE)
    if not text[at:].strip():
        at = max(len(text.rstrip()) - 1, 0)
    return fault(at, _WORD, _AT_PROBLEM.get(problem, f"this is not valid YAML: {problem}"))


def escaped_slashes(scalar: ScalarNode, text: str) -> list[Fault]:
    """One for a double-quoted scalar, however many it has."""
    start = scalar.local_start
    return [
        Fault("escaped-slash", Span(start + at, start + at + 2, scalar.origin), _ESCAPED_SLASH, scalar)
        for at in find_escapes(text[start : scalar.local_end], "/")[:1]
    ]


def undecodable_tag(text: str, origin: Origin) -> Fault:
    """libyaml lets such a tag pass, and its binding then fails without saying where."""
    escapes = _PERCENT_ESCAPES.finditer(text)
    place = next((each.span() for each in escapes if "\ufffd" in unquote(each[0])), (0, 0))
    return Fault("syntax", Span(*place, origin), "the `%` escapes of this tag are not UTF-8")


def _bad_code_point(start: int, text: str, origin: Origin) -> Fault:
    if pair := _SURROGATE_PAIRS.match(text, start):
        message = "Spade refuses a character that is written as two `\\u` escapes; write the character itself"
        return Fault("surrogate-pair", Span(*pair.span(), origin), message)
    return Fault("syntax", Span(start, skip(_UNICODE_ESCAPE, text, start), origin), _BAD_CODE_POINT)


def _unclosed_quote(start: int, text: str, origin: Origin) -> Fault:
    if path := _PATH_TO_A_FOLDER.match(text, start):
        return Fault("escape", Span(path.end() - 2, path.end(), origin), _BACKSLASH, Span(*path.span(), origin))
    return Fault("syntax", Span(start, skip(_REST_OF_LINE, text, start), origin), _UNCLOSED_QUOTE)


def _inner_quote(at: int, text: str, origin: Origin) -> Fault | None:
    """By the line's text, since libyaml reads ahead, and may fail before it gives the quoted value."""
    first = text.rfind("\n", 0, at) + 1
    last = skip(_REST_OF_LINE, text, first)
    for found in _QUOTED_VALUE.finditer(text, first, last):
        start, end = found.span("text")
        if not 0 <= start <= at:
            break
        # Between brackets, a space and more text are more likely the next value without its comma.
        if _MORE_TEXT.match(text, end) or (
            _MORE_WORDS.match(text, end) and _OPENS_BLOCK_VALUE.fullmatch(text, first, start)
        ):
            return Fault(
                "inner-quote", Span(end - 1, end, origin), _INNER_QUOTE[text[start]], Span(start, last, origin)
            )
    return None


def _unquoted_placeholder(start: int, text: str, origin: Origin) -> Fault:
    scalar = ScalarNode(start, skip(_WITH_PLACEHOLDERS, text, start), origin)
    scalar.text, scalar.style, scalar.tag = text[start : scalar.local_end], "", None
    return Fault("unquoted", scalar, "inside `{…}` or `[…]`, text with a placeholder needs quotes")


def _closes_on_later_line(offset: int, scalar: ScalarNode, text: str) -> bool:
    """Whether the scalar's closing quote was meant to open a string on a later line."""
    quoted = scalar.style in ('"', "'")
    return quoted and scalar.local_end == offset and "\n" in text[scalar.local_start : offset]


def repeated_keys(pairs: list[Pair]) -> list[Fault]:
    seen: dict[str, ScalarNode] = {}
    return [
        Fault("repeated-key", key, f"the key `{key.text}` is repeated", seen[key.text])
        for key, _ in pairs
        if isinstance(key, ScalarNode) and seen.setdefault(key.text, key) is not key
    ]
