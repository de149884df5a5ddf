# SPDX-License-Identifier: GPL-2.0
"""Text for the sizes and names of a recording."""
from memory_report.address_space import Mapping


def format_name(name: bytes) -> str:
    """Escape invalid UTF-8 and control characters, which neither a terminal nor XML accepts."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1]
                   for character in name.decode(errors="backslashreplace"))


def format_size(size: int) -> str:
    exponent = (size.bit_length() - 1) // 10
    return f"{round(size / 1024 ** exponent, 1):g}{'BKMGTPE'[exponent]}"


def format_process(mapping: Mapping) -> str:
    process = mapping.process
    return f"{format_name(process.command) or '?'}/{process.pid}" if process else "-"
