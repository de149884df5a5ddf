# SPDX-License-Identifier: GPL-2.0
"""The dependencies between sets, and the figures of cover letters."""
from unittest import mock

from scripts.sets import format_figures, load_dependencies
from scripts.tests.fixture import ScriptTest


class SetTest(ScriptTest):
    def load_sets(self, **dependencies: str) -> dict[str, list[str]]:
        for name, text in dependencies.items():
            self.write_file(f"{name}/dependencies", text)
        with mock.patch("scripts.sets.SERIES", self.directory):
            return load_dependencies()

    def test_dependencies_are_transitive_and_ordered(self) -> None:
        self.assertEqual(list(self.load_sets(a="b\n", b="c\n", c="").items()),
                         [("c", []), ("b", ["c"]), ("a", ["c", "b"])])

    def test_unknown_dependency_is_named(self) -> None:
        with self.assertRaisesRegex(SystemExit, "a/dependencies lists b, which is not a set"):
            self.load_sets(a="b\n")

    def test_cycle_is_named(self) -> None:
        with self.assertRaisesRegex(SystemExit, "cycle: a b a"):
            self.load_sets(a="b\n", b="a\n")

    def test_unknown_benchmark_case_is_named(self) -> None:
        with self.assertRaisesRegex(SystemExit, "has no case absent"):
            format_figures(["absent"])
