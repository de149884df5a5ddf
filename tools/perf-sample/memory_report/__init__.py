# SPDX-License-Identifier: GPL-2.0
"""make memory-report: the hottest memory regions of a perf.data file."""
