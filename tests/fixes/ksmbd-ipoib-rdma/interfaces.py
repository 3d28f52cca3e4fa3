# SPDX-License-Identifier: GPL-2.0
"""Send FSCTL_QUERY_NETWORK_INTERFACE_INFO through the SMB mount at /mnt, and print the RDMA bits."""
import fcntl
import os
import socket
import struct

CIFS_QUERY_INFO = 0xC018CF07
PASSTHRU_FSCTL = 1
QUERY_NETWORK_INTERFACE_INFO = 0x001401FC
RDMA_CAPABLE = 2
HEADER = 24

request = bytearray(struct.pack("<6I", QUERY_NETWORK_INTERFACE_INFO, 0, 0, PASSTHRU_FSCTL, 4096, 0) + bytes(4096))
try:
    fcntl.ioctl(os.open("/mnt", os.O_RDONLY), CIFS_QUERY_INFO, request)
except PermissionError:
    # The client asks for all access, which 5.15's server does not give to the share's own folder.
    fcntl.ioctl(os.open("/mnt/query", os.O_RDONLY), CIFS_QUERY_INFO, request)
at, found = HEADER, []
while True:
    step, index, capability = struct.unpack_from("<3I", request, at)
    found.append(f"{socket.if_indextoname(index)}={int(bool(capability & RDMA_CAPABLE))}")
    if not step:
        break
    at += step
print(*sorted(set(found)))
