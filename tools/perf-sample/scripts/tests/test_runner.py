# SPDX-License-Identifier: GPL-2.0
"""The test runner's verdict on each kind of suite output."""
import contextlib
import io
import os

from scripts.test_runner import run_suite, select_suites
from scripts.tests.fixture import ScriptTest


class RunnerTest(ScriptTest):
    def assert_result(self, commands: str, message: str, timeout: int = 120,
                      **expected_counts: int) -> None:
        script = self.write_file("example/suite.sh", commands)
        with contextlib.redirect_stdout(io.StringIO()) as output:
            counts = run_suite(script, self.directory / "log", timeout)
        self.assertEqual(dict(counts), expected_counts)
        self.assertIn(message, output.getvalue())

    def test_pass_is_logged(self) -> None:
        self.assert_result(r"printf '1..2\nok - a\nok 2 - b\n'", "example passed", passed=2)
        self.assertEqual((self.directory / "log").read_text(), "1..2\nok - a\nok 2 - b\n")

    def test_failure_shows_diagnostics(self) -> None:
        self.assert_result(r"printf '1..1\n# cause \377\nnot ok - a\n'", "# cause", failed=1)

    def test_missing_plan_fails(self) -> None:
        self.assert_result("echo ok", "No plan", passed=1, failed=1)

    def test_no_output_fails(self) -> None:
        self.assert_result(":", "No plan", failed=1)

    def test_empty_plan_fails(self) -> None:
        self.assert_result("echo 1..0", "no tests", failed=1)

    def test_missing_test_fails(self) -> None:
        self.assert_result(r"printf '1..2\nok\n'", "planned 2", passed=1, failed=1)

    def test_extra_test_fails(self) -> None:
        self.assert_result(r"printf '1..1\nok\nok\n'", "planned 1", passed=2, failed=1)

    def test_bail_out_fails(self) -> None:
        self.assert_result(r"printf '1..1\nok\nBail out! x\n'", "Bail out! x", passed=1, failed=1)

    def test_exit_status_fails(self) -> None:
        self.assert_result(r"printf '1..1\nok\n'; exit 3", "exit status 3", passed=1, failed=1)

    def test_timeout_fails(self) -> None:
        self.assert_result("echo 1..1; sleep 600; echo ok", "timeout after 1 s", 1, failed=1)

    def test_todo_is_counted_separately(self) -> None:
        self.assert_result(r"printf '1..2\nok\nnot ok # TODO x\n'", "1 known", passed=1, todo=1)

    def test_failure_with_skip_directive_fails(self) -> None:
        self.assert_result(r"printf '1..1\nnot ok # SKIP x\n'", "FAILED", failed=1)

    def test_only_skips_is_not_a_pass(self) -> None:
        self.assert_result(r"printf '1..1\nok # SKIP x\n'", "skipped every test", skipped=1)
        self.assert_result("echo '1..0 # SKIP x'", "skipped every test", skipped=1)

    def test_suite_selection(self) -> None:
        default = self.write_file("a/suite.sh", "# Tier: default\n")
        slow = self.write_file("b/suite.sh", "# Tier: slow\n")
        self.write_file("lib/suite.sh", "")
        self.assertEqual(select_suites(self.directory, ["default"]), [default])
        os.environ["SUITE"] = "B, a"
        self.assertEqual(select_suites(self.directory, ["default"]), [slow, default])

    def test_suite_without_tier_is_rejected(self) -> None:
        self.write_file("a/suite.sh", "")
        with self.assertRaisesRegex(SystemExit, "Tier"):
            select_suites(self.directory, ["default"])
