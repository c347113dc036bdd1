import json
import os

import jsonschema
import pytest

from tests.sources import block, pipeline
from tests.tools import FIXTURES, spade_lsp, write_manifest

CLEAN = pipeline(block("a", "data.read", args="{uri: s3://bucket/a.csv, format: CSV}"))
WARNED = pipeline('- id: "@a"\n  name: data.stat\n  args: {uri: "s3://🌲🌲", zooom: 14}\n')
BROKEN = pipeline(block("a", "data.raed"))


@pytest.fixture
def check(tmp_path):
    def run(files, *arguments):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        done = spade_lsp("check", *(arguments or files), cwd=tmp_path)
        assert "Traceback" not in done.stderr
        return done

    return run


def test_text_shows_the_line_with_a_caret_under_wide_characters(check):
    lines = check({"p.yaml": WARNED}).stdout.splitlines()
    assert lines[:3] == [
        "p.yaml:6:28: warning[unknown-arg]: `data.stat` has no arg `zooom`; its only arg is `uri`",
        ' 6 |     args: {uri: "s3://🌲🌲", zooom: 14}',
        "   |                              ^^^^^",
    ]
    assert lines[-1] == "1 warning in 1 file."


def test_hints_about_spades_runner_are_brief_and_come_first(check):
    reads = "".join(block(name, "data.stat", args=f"{{uri: {name}.csv}}") for name in "xyz")
    text = WARNED + pipeline(reads).partition("blocks:\n")[2]
    hint, blank, warning, *_, summary = check({"p.yaml": text}, "p.yaml", "--no-data").stdout.splitlines()
    assert hint.startswith("p.yaml:7:")
    assert hint.endswith("needs an absolute one or a URL (and in 2 more places)")
    assert (blank, "unknown-arg" in warning, summary) == ("", True, "1 warning and 3 hints in 1 file.")


@pytest.mark.parametrize("text", [WARNED, "\ufeff" + WARNED.replace("\n", "\r\n")], ids=["plain", "bom-crlf"])
def test_json_counts_characters_from_one(check, text):
    (found,) = json.loads(check({"p.yaml": text}, "./p.yaml", "--format", "json").stdout)
    assert found == {"file": "./p.yaml", "code": "unknown-arg", "severity": "warning", "message": found["message"]} | {
        "line": 6,
        "column": 28,
        "end_line": 6,
        "end_column": 33,
    }


@pytest.mark.new_processes
@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [
        (CLEAN, ["--strict"], 0),
        (CLEAN.replace("s3://bucket", "elsewhere"), ["--strict"], 0),
        (WARNED, [], 0),
        (WARNED, ["--strict"], 1),
        (WARNED, ["--strict", "--ignore", "unknown-arg"], 0),
        (BROKEN, [], 1),
        (BROKEN, ["--ignore", "unknown-block"], 2),
        (CLEAN, ["--blocks", "nowhere"], 2),
    ],
)
def test_exit_status(check, text, flags, status):
    assert check({"p.yaml": text}, "p.yaml", *flags).returncode == status


def test_a_missing_or_unreadable_file_does_not_stop_the_others(check, tmp_path):
    (tmp_path / "loop.yaml").symlink_to("loop.yaml")
    done = check({"p.yaml": BROKEN}, "gone.yaml", "loop.yaml", "p.yaml")
    assert done.returncode == 2
    assert done.stderr.splitlines()[0] == "error: cannot read gone.yaml: No such file or directory"
    assert done.stderr.splitlines()[1].startswith("error: cannot read loop.yaml: ")
    assert "unknown-block" in done.stdout


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8 text (see line 1); save it as UTF-8"),
        (CLEAN.replace("/a", "/é").encode("latin-1"), "not UTF-8 text (see line 4)"),
        (b"a,b\n1,2\n", "a pipeline is a mapping"),
        (b"\x00\x01\x02", "the control character U+0000 is not allowed"),
    ],
)
def test_what_is_not_yaml(check, data, said):
    done = check({"p.yaml": data})
    assert (done.returncode, said in done.stdout) == (1, True)


def test_a_pipeline_points_to_its_broken_manifest(check, tmp_path):
    write_manifest(tmp_path / "x", "x.a", "inputs: {a: {type: flie}}\noutputs: {}\n")
    done = check({"p.yaml": pipeline(block("a", "x.a"))})
    assert done.returncode == 1
    assert "p.yaml:4:22: error[invalid-manifest]: the manifest of `x.a` cannot be used" in done.stdout
    assert "= x/blocks/a.yaml:3:20: `inputs.a.type` must be" in done.stdout


def test_a_folder_is_searched_for_our_files_alone(check, tmp_path):
    write_manifest(tmp_path / "all" / "x", "x.a", "kind: map\ninputs: {}\noutputs: {}\n")
    files = {
        **dict.fromkeys(["all/a/p.yml", "all/.hidden/p.yaml", "all/ignored.yaml", "all/node_modules/p.yaml"], BROKEN),
        "all/b.spade.yaml": "",
        "all/b.spade.lock.yaml": "bindings: {}",
        "all/pipeline.yaml": "blocks:\n  - name: Build\n    task: {}\n",
        "all/.gitignore": "ignored.yaml\n",
    }
    found = json.loads(check(files, "all", "--format", "json").stdout)
    assert [each["file"] for each in found] == ["all/a/p.yml", "all/b.spade.yaml", "all/x/blocks/a.yaml"]


def test_fix_keeps_the_bom_line_ends_permissions_and_link(check, tmp_path):
    after = "\ufeff" + CLEAN.replace("\n", "  # note\r\n")
    (tmp_path / "link.yaml").symlink_to("p.yaml")
    (tmp_path / "p.yaml").touch(mode=0o640)
    done = check({"p.yaml": after.replace('"@a"', "@a")}, "link.yaml", "--fix")
    assert (done.returncode, done.stdout) == (0, "Fixed 1 problem. No problems in 1 file.\n")
    assert (tmp_path / "p.yaml").read_bytes() == after.encode()
    assert ((tmp_path / "p.yaml").stat().st_mode & 0o777, sorted(os.listdir(tmp_path))) == (
        0o640,
        ["link.yaml", "p.yaml"],
    )
    assert (tmp_path / "link.yaml").is_symlink()


def test_sarif_is_valid(check):
    files = {
        "a b.yaml": BROKEN,
        "w.yaml": WARNED.replace("s3://🌲🌲", ".").replace("stat", "list").replace("}", ", recursive: false}"),
    }
    report = json.loads(check(files, *files, "--format", "sarif").stdout)
    schema = json.loads((FIXTURES / "sarif" / "sarif-schema-2.1.0.json").read_text())
    jsonschema.validate(report, schema, format_checker=jsonschema.FormatChecker())
    results = report["runs"][0]["results"]
    assert [(each["ruleId"], each["level"]) for each in results] == [
        *[("unknown-block", "error"), ("not-portable", "note"), ("unknown-arg", "warning")]
    ]
    assert results[0]["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "a%20b.yaml"}
    rules = {rule["id"]: rule for rule in report["runs"][0]["tool"]["driver"]["rules"]}
    # GitHub requires these three of each rule, and limits the descriptions to 1,024 characters.
    texts = [rule[key]["text"] for rule in rules.values() for key in ("shortDescription", "fullDescription", "help")]
    assert [text for text in texts if not 0 < len(text) <= 1024 or "](" in text] == []
    assert rules["unknown-input"]["help"]["text"].startswith("as names no input")
    assert rules["unknown-input"]["help"]["markdown"].startswith("`as` names no input")
    assert "# spade: ignore[unknown-arg]" in rules["unknown-arg"]["help"]["text"]


def test_github_annotations_escape_users_text(check):
    done = check({"a,b.yaml": WARNED.replace("zooom", "z100%")}, "a,b.yaml", "--format", "github")
    place = "file=a%2Cb.yaml,line=6,endLine=6,col=28,endColumn=33,title=unknown-arg"
    assert done.stdout == f"::warning {place}::`data.stat` has no arg `z100%25`; its only arg is `uri`\n"


def test_checking_writes_nothing_and_imports_neither_polars_nor_lsprotocol(tmp_path):
    (tmp_path / "p.yaml").write_text(CLEAN)
    done = spade_lsp("check", "p.yaml", cwd=tmp_path, python_options=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"spade_lsp.analysis.model", "polars", "lsprotocol"} == {"spade_lsp.analysis.model"}
    assert os.listdir(tmp_path) == ["p.yaml"]
