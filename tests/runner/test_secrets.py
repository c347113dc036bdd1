import json
import sys

import pytest

from tests.runner.project import tree

KEYCHAIN = """
from keyring.backend import KeyringBackend

class Keychain(KeyringBackend):
    priority = 1
    set_password = None

    def get_password(self, service, name):
        stored = {
            "kept": "from the keychain",
            "my-db.url": "shadowed",
            "base64": "go-keyring-base64:c8Opc2FtZQ==",
            "hex": "go-keyring-encoded:610a62",
            "damaged": "go-keyring-encoded:xyz",
        }
        return stored.get(name) if service == "spade" else None
"""


@pytest.fixture(autouse=True)
def keychain(tmp_path, monkeypatch):
    (tmp_path / "keychain.py").write_text(KEYCHAIN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keychain.Keychain")


def test_secrets_come_from_the_environment_and_then_the_keychain(project, monkeypatch):
    monkeypatch.setenv("SPADE_SECRET_MY_DB_URL", "from a variable")
    script = 'test -z "$SPADE_SECRET_MY_DB_URL"; printf %s "$SPADE_SECRETS" | result'
    project.add("use", script, fields={"secrets": {"db": "my-db.url", "api": "kept"}})
    project.run(sandbox=True)
    assert json.loads(project.result("use")) == {"db": "from a variable", "api": "from the keychain"}


def test_a_secret_reaches_no_file_or_event(project, monkeypatch):
    monkeypatch.setenv("SPADE_SECRET_DB", 'hunter"2')
    script = """echo "$SPADE_SECRETS"; printf 'is hun' >&2; sleep 0.1; printf 'ter"2' >&2; exit 1"""
    project.add("leaky", script, fields={"secrets": {"db": "db"}})
    failure = project.fail(sandbox=True)
    assert (failure.stdout_tail, failure.stderr_tail) == ('{"db": "***"}', "is ***")
    assert not any(b"hunter" in data for data in tree(project.folder).values())


@pytest.mark.parametrize("secret", ["hunter\\2", "hunter'2\n", "hunter\"é'"])
def test_a_secret_is_masked_however_it_is_quoted(project, monkeypatch, secret):
    monkeypatch.setenv("SPADE_SECRET_DB", secret)
    (project.collection / "leak.py").write_text(
        "import json, os\n"
        "raw = os.environ['SPADE_SECRETS']\n"
        "value = json.loads(raw)['db']\n"
        "print([raw], [value], [value + '\"'], json.dumps(raw), json.dumps(value, ensure_ascii=False))\n"
    )
    project.add("leaky", f"{sys.executable} {project.collection}/leak.py; exit 1", fields={"secrets": {"db": "db"}})
    assert project.fail().stdout_tail.count("***") == 5


@pytest.mark.parametrize("backend", ["keychain.Keychain", "keyring.backends.fail.Keyring"])
def test_a_missing_secret_says_how_to_set_it(project, monkeypatch, backend):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", backend)
    project.add("use", "echo | result", fields={"secrets": {"db": "no-such"}})
    assert "set SPADE_SECRET_NO_SUCH" in project.fail().message


def test_what_spade_stores_on_macos_is_decoded(project):
    project.add("use", 'printf %s "$SPADE_SECRETS" | result', fields={"secrets": {"a": "base64", "b": "hex"}})
    project.run()
    assert json.loads(project.result("use")) == {"a": "sésame", "b": "a\nb"}
    project.change("use", secrets={"a": "damaged"})
    assert "'damaged' is damaged in the keychain" in project.fail().message
