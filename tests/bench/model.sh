# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# In the guest: print the model's rate of RDMA writes in MiB/s, and of TCP in Mbit/s.
# shellcheck source=tests/lab/guest/eth.sh
. /lab/eth.sh

lab-eth 4200
writes="ib_write_bw -F -s 65536 -D 6"
far iperf3 -s -D
within 30 reaches 10.0.0.2
tcp=$(iperf3 -c 10.0.0.2 -t 4 -O 1 -J | jq '.end.sum_received.bits_per_second / 1e6 | round')
gid=$(roce_gid 0 ::ffff:10.0.0.1)
pair 18515 "$writes -x $gid -d mlx5_0" "$writes -x $gid -d mlx5_0 127.0.0.1"
echo "$(awk '$1 == 65536 { print $4 }' /tmp/client) $tcp"
