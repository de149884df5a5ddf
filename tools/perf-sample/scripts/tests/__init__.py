# SPDX-License-Identifier: GPL-2.0
"""Unit tests of the scripts package. "make test SUITE=scripts" runs them."""
