# SPDX-License-Identifier: GPL-2.0
"""The benchmark of data addresses from timer ticks."""
