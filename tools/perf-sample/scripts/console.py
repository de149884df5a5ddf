# SPDX-License-Identifier: GPL-2.0
"""Detect kernel errors in a console log."""
import re

# All of these have level KERN_WARNING or a more severe one, so loglevel=5 prints them.
ERROR_PREFIXES = (
    r"WARNING: ",
    r"BUG: ",
    r"UBSAN: ",
    r"INFO: task .* blocked",
    # Printed once per boot for RDMSR and once for WRMSR, so search the log from its start.
    r"unchecked MSR access error: ",
    r"Uhhuh\. NMI received for unknown reason ",
    r"(rcu: )?INFO: \w+ (self-)?detected (expedited )?stall",
)
# A line may start with a timestamp and a caller ID, each in brackets.
KERNEL_ERROR_PATTERN = re.compile(rf"^(\[[^]\n]*\] ?)*({'|'.join(ERROR_PREFIXES)})[^\r\n]*", re.M)


def find_kernel_error(log: str) -> str | None:
    """Return the first line of @log that reports a kernel error, or None."""
    match = KERNEL_ERROR_PATTERN.search(log)
    return match[0] if match else None
