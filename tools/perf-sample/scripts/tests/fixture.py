# SPDX-License-Identifier: GPL-2.0
"""The base class of the unit tests."""
import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock


class ScriptTest(unittest.TestCase):
    """Provide a temporary directory, and an environment without the user's make variables."""

    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory(" with space")))
        self.enterContext(mock.patch.dict(os.environ, BASE="", KSRC="", SUITE="", SMP="",
                                          MEM="", NUMA=""))

    def write_file(self, name: str, text: str) -> Path:
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path
