# SPDX-License-Identifier: GPL-2.0
"""What the Coccinelle rules ask about a site: its types, and the values that reach it."""
