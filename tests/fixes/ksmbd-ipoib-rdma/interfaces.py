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
ENTRY = 152

request = bytearray(struct.pack("<6I", QUERY_NETWORK_INTERFACE_INFO, 0, 0, PASSTHRU_FSCTL, 4096, 0) + bytes(4096))
try:
    fcntl.ioctl(os.open("/mnt", os.O_RDONLY), CIFS_QUERY_INFO, request)
except PermissionError:
    # The client asks for all access, which 5.15's server does not give to the share's own folder.
    fcntl.ioctl(os.open("/mnt/query", os.O_RDONLY), CIFS_QUERY_INFO, request)
# Older servers do not always mark the last entry, and list interfaces that have no address.
(length,) = struct.unpack_from("<I", request, 16)
found = []
for at in range(HEADER, HEADER + length, ENTRY):
    index, capability, address = struct.unpack_from("<4x2I16xI", request, at)
    if address:
        found.append(f"{socket.if_indextoname(index)}={int(bool(capability & RDMA_CAPABLE))}")
print(*sorted(set(found)))
