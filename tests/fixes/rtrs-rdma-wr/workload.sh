# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A real rtrs session, under an RNBD block device: reads, heartbeats, and the
# message that closes it, which the server answers as it does a write. No data is
# written, because 6.1's client unmaps each write twice, which is another fault.

# Otherwise the server replies with sends, which need no container.
rnbd_map always_invalidate=N

# The session is idle now, so only a heartbeat can add to this.
writes=$(counter empty-writes)
beat() { [ "$(counter empty-writes)" -gt "$((writes + 1))" ]; }
within 30 beat
rnbd_unmap
