# SPDX-License-Identifier: GPL-2.0
"""The analyser, and the scan command that runs it with the SmPL rules. See docs/rdmacheck.md."""
