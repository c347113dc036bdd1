"""An editor's fix-all is as careful and as thorough as `check --fix`."""

from tests.server.buffers import edited
from tests.sources import block, pipeline


def test_it_reaches_past_the_shown_problems_and_buries_no_value(client, uri):
    nameless = "".join(f'- id: "@n{number}"\n' for number in range(1001))
    swallowed = '- id: "@a"\n  name: data.read\n  args:\n    uri: /a\n      format:CSV\n'
    text = pipeline(nameless + swallowed + block("b", "data.read", args="{uri: /b, format: 1.10}"))
    client.open(uri, text)
    (action,) = client.actions(uri, only=["source.fixAll"])
    assert edited(text, action["edit"]["changes"][uri]) == text.replace("1.10", '"1.10"')
