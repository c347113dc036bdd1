import pytest

from spade_lsp.workspace.settings import read_settings


@pytest.mark.parametrize(
    ("given", "name", "value"),
    [
        ({"env": ["A", "B=x=y", "C="]}, "env", (("A", None), ("B", "x=y"), ("C", ""))),
        ({"env": {}}, "env", ()),
        ({"cacheSize": "10MB"}, "cache_size", 10**7),
        ({"cacheSize": "0"}, "cache_size", 0),
        ({"cacheSize": 0}, "cache_size", 0),
        ({"cacheSize": ""}, "cache_size", None),
        ({"timeout": "10m"}, "timeout", ((None, 600),)),
        ({"timeout": 1.5}, "timeout", ((None, 1.5),)),
        ({"timeout": [90, "@slow=2h"]}, "timeout", ((None, 90), ("@slow", 7200))),
        ({"timeout": ""}, "timeout", ()),
        ({"retries": None}, "retries", 0),
    ],
)
def test_run_settings_are_spelled_as_on_the_command_line(given, name, value):
    settings, problems = read_settings({"run": given})
    assert (getattr(settings.run, name), problems) == (value, [])


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("env", {"A": "1"}, "It must be a list of strings"),
        ("env", ["=1"], "=1 is not NAME or NAME=VALUE"),
        ("cacheSize", "lots", "lots is not a size"),
        ("cacheSize", -1, "-1 is not a size"),
        ("timeout", ["10m", "soon"], "soon is not a time limit"),
        ("timeout", True, "True is not a time limit"),
        ("retries", -1, "Input should be greater than or equal to 0"),
        ("keepGoing", "maybe", "Input should be a valid boolean"),
    ],
)
def test_an_invalid_run_setting_is_named_and_the_others_stay(name, value, reason):
    settings, [problem] = read_settings({"data": False, "run": {"jobs": 3, name: value}})
    assert problem.startswith(f"The setting spade.run.{name} is ignored. {reason}")
    assert settings == read_settings({"data": False, "run": {"jobs": 3}})[0]


def test_each_invalid_setting_is_named():
    assert len(read_settings({"ignore": [1, 2], "run": {"jobs": "x", "retries": "y"}})[1]) == 3
    assert read_settings({"run": 3})[1] == ["The setting spade.run is ignored. It must be a mapping."]


def test_the_debug_log_gets_no_value_of_a_variable():
    assert "hunter2" not in str(read_settings({"run": {"env": ["TOKEN=hunter2"]}})[0])
