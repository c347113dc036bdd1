"""A change to a manifest rechecks the documents that depend on it, and no others."""

import pytest

from tests.sources import block, pipeline
from tests.tools import write_manifest

USED_TYPES = {"user": "x.edited", "bystander": "x.other", "waiting": "x.renamed", "misspelt": "x.renamd"}


class Project:
    def __init__(self, client, folder):
        self.client = client
        self.path = write_manifest(folder / "x", "x.edited")
        write_manifest(folder / "x", "x.other")
        self.text = self.path.read_text()
        self.uris = {
            name: client.open((folder / name / "p.spade.yaml").as_uri(), pipeline(block("a", used)))
            for name, used in USED_TYPES.items()
        }
        self._seen = 0

    def rechecked(self):
        """The pipelines whose diagnostics were published since the last call."""
        published = self.client.sent("textDocument/publishDiagnostics")
        uris, self._seen = {each["uri"] for each in published[self._seen :]}, len(published)
        return {name for name, uri in self.uris.items() if uri in uris}

    def open_manifest(self):
        uri = self.client.open(self.path.as_uri(), self.text)
        self.rechecked()
        return uri


@pytest.fixture
def project(client, tmp_path):
    return Project(client, tmp_path)


def test_typing_saving_and_closing_recheck_only_its_users(client, project):
    manifest = project.open_manifest()
    client.change(manifest, text := project.text.replace("inputs: {}", "inputs: {n: {type: number}}"))
    assert (project.rechecked(), client.codes(project.uris["user"])) == ({"user"}, ["missing-arg"])
    project.path.write_text(text)
    client.notify("textDocument/didSave", textDocument={"uri": manifest})
    client.notify("workspace/didChangeWatchedFiles", changes=[{"uri": manifest, "type": 2}])
    assert project.rechecked() == set()
    client.notify("textDocument/didClose", textDocument={"uri": manifest})
    assert project.rechecked() == {"user"}


def test_a_new_id_rechecks_those_that_lose_it_find_it_or_are_advised_of_it(client, project):
    client.change(project.open_manifest(), project.text.replace("x.edited", "x.renamed"))
    assert project.rechecked() == {"user", "waiting", "misspelt"}
    assert (client.codes(project.uris["user"]), client.codes(project.uris["waiting"])) == (["unknown-block"], [])
    assert "did you mean `x.renamed`" in client.diagnostics(project.uris["misspelt"])[0]["message"]


def test_a_pipeline_that_is_not_rechecked_still_completes_the_new_type(client, project):
    client.change(project.open_manifest(), project.text.replace("x.edited", "x.omega"))
    assert "bystander" not in project.rechecked()
    column = pipeline(block("a", "x.other")).splitlines()[3].index("x.other") + 2
    labels = {item["label"] for item in client.ask("completion", project.uris["bystander"], (3, column))["items"]}
    assert labels & {"x.omega", "x.edited"} == {"x.omega"}


def test_a_pipeline_with_its_own_copy_of_the_collection_is_not_rechecked(client, tmp_path):
    write_manifest(tmp_path / "user" / "x", "x.edited")
    project = Project(client, tmp_path)
    client.change(project.open_manifest(), project.text + "network: true\n")
    assert project.rechecked() == set()


def test_open_manifests_follow_an_id_that_they_come_to_share(client, tmp_path):
    paths = [write_manifest(tmp_path / "x", f"x.{name}") for name in "abc"]
    first, second, third = (client.open(path.as_uri(), path.read_text()) for path in paths)
    before = len(client.sent("textDocument/publishDiagnostics"))
    client.change(second, paths[0].read_text())
    assert client.codes(first) == client.codes(second) == ["duplicate-manifest"]
    assert client.diagnostics(first)[0]["relatedInformation"][0]["location"]["uri"] == second
    client.change(second, paths[1].read_text())
    assert client.codes(first) == client.codes(second) == []
    assert third not in {each["uri"] for each in client.sent("textDocument/publishDiagnostics")[before:]}
    paths[1].with_name("d.yaml").write_text(paths[2].read_text())
    client.notify(
        "workspace/didChangeWatchedFiles", changes=[{"uri": paths[1].with_name("d.yaml").as_uri(), "type": 1}]
    )
    assert client.codes(third) == ["duplicate-manifest"]
