# SPDX-License-Identifier: GPL-2.0
"""Apply, build, boot and test the series. Run a module as "python3 -m scripts.MODULE"."""
