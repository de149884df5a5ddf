# SPDX-License-Identifier: GPL-2.0
"""The console check, on messages in the formats of Linux 6.12 and 7.3."""
import unittest

from scripts.console import find_kernel_error


class ConsoleTest(unittest.TestCase):
    def assert_detected(self, *messages: str) -> None:
        for message in messages:
            for prefix in "", "[    1.500000] ", "[    1.500000][    C1] ":
                line = prefix + message
                self.assertEqual(find_kernel_error(f"before\r\n{line}\r\nafter\r\n"), line)

    def test_warnings(self) -> None:
        self.assert_detected("WARNING: CPU: 0 PID: 1 at kernel/events/core.c:1",
                             "BUG: KASAN: use-after-free", "UBSAN: shift-out-of-bounds",
                             "INFO: task perf:70 blocked for more than 120 seconds.")

    def test_unchecked_msr_access(self) -> None:
        self.assert_detected("unchecked MSR access error: RDMSR from 0x1c9 at rIP: 0x1",
                             "unchecked MSR access error: WRMSR to 0x3f1 (tried to write 0x1)")

    def test_unknown_nmi(self) -> None:
        self.assert_detected("Uhhuh. NMI received for unknown reason 20 on CPU 0.")

    def test_rcu_stall(self) -> None:
        self.assert_detected("rcu: INFO: rcu_sched self-detected stall on CPU",
                             "rcu: INFO: rcu_preempt detected stalls on CPUs/tasks:",
                             "rcu: INFO: rcu_sched detected expedited stalls on CPUs/tasks: {",
                             "INFO: rcu_tasks_trace detected stalls on tasks:")

    def test_harmless_messages(self) -> None:
        self.assertIsNone(find_kernel_error("rcu: RCU CPU stall warnings timeout set to 50\n"
                                            "INFO: NMI handler (perf) took too long to run\n"
                                            "[ 1.0] DEBUG: enabled\n"))
