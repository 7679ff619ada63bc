import pytest

FIXTURE = """
source = "a = LOAD 'in' AS (n:int); b = FILTER a BY n > 1;"
given.a = [1, 2]

[[test]]
name = "keeps: a::b [2]"
expect.b = [2]

[[test]]
name = "wrong"
expect.b = [3]
"""


def test_fixtures_are_collected_only_on_request(pytester: pytest.Pytester) -> None:
    pytester.makefile(".pigtest.toml", job=FIXTURE)
    assert pytester.runpytest().ret == pytest.ExitCode.NO_TESTS_COLLECTED
    result = pytester.runpytest("--pigtest")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["error?wrong-rows?: *", "FAILED job.pigtest.toml::wrong*"])
    pytester.makeini("[pytest]\npigtest = true")
    pytester.runpytest("-k", "keeps").assert_outcomes(passed=1, deselected=1)
    pytester.runpytest("job.pigtest.toml::wrong").assert_outcomes(failed=1)


def test_a_broken_fixture_is_an_error(pytester: pytest.Pytester) -> None:
    pytester.makefile(".pigtest.toml", job="[[test")
    result = pytester.runpytest("--pigtest")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["error?invalid-toml?: *"])


def test_a_skipped_command_is_a_warning(pytester: pytest.Pytester) -> None:
    pytester.makefile(".pigtest.toml", job=FIXTURE.replace('"a = ', '"sh true\\na = '))
    result = pytester.runpytest("--pigtest", "-k", "keeps")
    result.assert_outcomes(passed=1, warnings=1)
    result.stdout.fnmatch_lines(["*skipped-command*"])
