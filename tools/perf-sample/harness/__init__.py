# SPDX-License-Identifier: GPL-2.0
"""Build and run kernel objects in a user-space process."""
