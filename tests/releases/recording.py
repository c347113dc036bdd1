"""Records what a release stores and prints for fixtures/releases/project.

Run `python -m tests.releases.recording COMMIT` once for each release, and commit the folder that it writes.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.server.client import CAPABLE, Client
from tests.tools import FIXTURES, ROOT, spade_lsp

RELEASES = FIXTURES / "releases"
PROJECT = RELEASES / "project"
COMMANDS = ("check", "run", "graph", "blocks", "clean", "serve")
EXTENSIONS = {"experimental": {"spade": {"runEvents": True, "documentKind": True}}}


def new_project(parent):
    return shutil.copytree(PROJECT, parent.resolve() / "project")


def run_events(project, name):
    process = spade_lsp("run", f"{name}.spade.yaml", "--events", "--no-sandbox", "--jobs=1", cwd=project)
    return process.returncode, [json.loads(line) for line in process.stdout.splitlines()]


def capture_state(project):
    """Every file and link that runs added. A checkout would keep neither the time stamps nor `.spade/`."""
    for name in ("survey", "codes"):
        assert run_events(project, name)[0] == 0
    state = {}
    for path in sorted(project.rglob("*")):
        name = path.relative_to(project).as_posix()
        if path.is_symlink():
            state[name] = {"link": os.readlink(path).replace(str(project), "$PROJECT")}
        elif path.is_file() and not (PROJECT / name).exists():
            state[name] = {"latin1": path.read_bytes().decode("latin1"), "mtime_ns": path.stat().st_mtime_ns}
    return state


def restore_state(project, state):
    for name, entry in state.items():
        (path := project / name).parent.mkdir(parents=True, exist_ok=True)
        if "link" in entry:
            path.symlink_to(entry["link"].replace("$PROJECT", str(project)))
        else:
            path.write_bytes(entry["latin1"].encode("latin1"))
            os.utime(path, ns=(entry["mtime_ns"], entry["mtime_ns"]))


def capture_output(project):
    """All that programs read from the command line and from the server's extensions."""

    def printed(*arguments):
        process = spade_lsp(*arguments, cwd=project)
        return {"status": process.returncode, "stdout": json.loads(process.stdout)}

    sarif = printed("check", "--format=sarif", "faulty.spade.yaml")
    driver = sarif["stdout"]["runs"][0]["tool"]["driver"]
    driver["rules"] = {rule["id"]: rule for rule in driver["rules"]}
    output = {
        "options": {name: dict.fromkeys(re.findall(r"--[\w-]+", spade_lsp(name, "-h").stdout)) for name in COMMANDS},
        "check": printed("check", "--format=json", "faulty.spade.yaml"),
        "sarif": sarif,
        "graph": printed("graph", "--format=json", "survey.spade.yaml"),
    }
    for title, name in (("first run", "survey"), ("failed run", "failing")):
        status, events = run_events(project, name)
        output[title] = {"status": status, "events": _by_subject(events)}
    shutil.rmtree(project / ".spade")
    output["server"] = _server_output(project)
    return json.loads(re.sub(r"\d{8}-\d{6}-\w{6}", "$RUN", json.dumps(output).replace(str(project), "$PROJECT")))


def _server_output(project):
    # When a warning about the data arrives depends on timing.
    options = {"run": {"jobs": 1, "sandbox": False}, "data": False}
    with closing(Client(project, options=options, capabilities=CAPABLE | EXTENSIONS)) as client:
        output = {"commands": dict.fromkeys(client.capabilities["executeCommandProvider"]["commands"])}
        for name in ("survey", "failing", "faulty"):
            path = project / f"{name}.spade.yaml"
            uri = client.open(path.as_uri(), path.read_text())
            result = client.response(client.command("spade.run", uri))["result"]
            sent = [params for params in client.sent("spade/runEvent") if params["uri"] == uri]
            output[name] = {
                "spade.run": result,
                "spade/documentKind": client.sent("spade/documentKind")[-1],
                "spade/runEvent": _by_subject(sent, lambda params: params["event"]),
                "spade/graph": client.request("spade/graph", uri=uri),
            }
    return output


def _by_subject(messages, event_of=lambda message: message):
    """Their order depends on timing, and so does which blocks are seen running."""
    subjects = {}
    for message in messages:
        event = event_of(message)
        if (event["event"], event.get("state")) != ("progress", "running"):
            subject = [event["event"], event.get("name") or event.get("block"), event.get("state")]
            subjects[" ".join(filter(None, subject))] = message
    return dict(sorted(subjects.items()))


def record(commit):
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, source], check=True)
        subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=source, check=True)
        os.environ |= {"PYTHONPATH": os.pathsep.join([str(source), str(source / "runner")]), "SPADE_DIR": scratch}
        os.chdir(scratch)  # Python would find this checkout's code first in the current folder.
        (RELEASES / commit).mkdir()
        for name, capture in (("state", capture_state), ("output", capture_output)):
            captured = capture(new_project(Path(scratch, name)))
            (RELEASES / commit / f"{name}.json").write_text(json.dumps(captured, indent=1) + "\n")


if __name__ == "__main__":
    record(sys.argv[1])
