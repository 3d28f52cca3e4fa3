# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# In the guest: print the model's rate of RDMA writes in MiB/s, and of TCP in Mbit/s.
# shellcheck source=tests/lab/guest/eth.sh
. /lab/eth.sh

lab-eth 4200
far iperf3 -s -D
within 30 reaches 10.0.0.2
tcp=$(tcp_rate 10.0.0.2)
# One transfer's rate can be twice that of the next.
rdma=$(for _ in 1 2 3; do write_rate mlx5_0 mlx5_0 "-D 3 -x $(roce_gid 0 ::ffff:10.0.0.1)"; done | sort -n | sed -n 2p)
echo "$rdma $tcp"
