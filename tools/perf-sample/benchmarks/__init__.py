# SPDX-License-Identifier: GPL-2.0
"""Benchmark drivers and reports."""
