# SPDX-License-Identifier: GPL-2.0
"""Validation of the user's variables and of the host's QEMU."""
import os

from scripts.packages import check_qemu_version
from scripts.settings import get_base_version, get_kernel_variant
from scripts.tests.fixture import ScriptTest


class SettingsTest(ScriptTest):
    def test_choice_ignores_case_and_whitespace(self) -> None:
        os.environ["KERNEL"] = " Stock\r\n"
        self.assertEqual(get_kernel_variant(), "stock")

    def test_invalid_choice_lists_the_values(self) -> None:
        os.environ["BASE"] = "5.4"
        with self.assertRaisesRegex(SystemExit, "BASE=5.4 is not one of: 6.12 7.3"):
            get_base_version()

    def test_ksrc_determines_the_base(self) -> None:
        self.write_file("kernel/events/core.c", "")
        self.write_file("Makefile", "VERSION = 7\nPATCHLEVEL = 3\n")
        os.environ["KSRC"] = str(self.directory)
        self.assertEqual(get_base_version(), "7.3")
        os.environ["BASE"] = "6.12"
        with self.assertRaisesRegex(SystemExit, "is Linux 7.3, but BASE=6.12"):
            get_base_version()

    def test_old_qemu_is_rejected(self) -> None:
        qemu = self.write_file("qemu", "#!/bin/sh\necho QEMU emulator version 7.2.22\n")
        qemu.chmod(0o755)
        with self.assertRaisesRegex(SystemExit, "need QEMU 10 .* is version 7.2.22"):
            check_qemu_version(qemu)
