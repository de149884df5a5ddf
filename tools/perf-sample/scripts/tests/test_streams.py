# SPDX-License-Identifier: GPL-2.0
"""Following the guest's output file."""
from scripts.streams import FileFollower
from scripts.tests.fixture import ScriptTest


class FileFollowerTest(ScriptTest):
    def test_growth_and_truncation(self) -> None:
        follower = FileFollower(self.directory / "stdout")
        for content, expected in (("one", b"one"), ("one", b""), ("one two", b" two"),
                                  ("a longer text", b"a longer text"), ("", b""), ("end", b"end")):
            self.write_file("stdout", content)
            self.assertEqual(b"".join(follower.read_chunks()), expected)
