# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A real ksmbd on two IPoIB ports, a child, a bond of another child, and two
# interfaces with no RDMA device.

# The kernel asks for its ciphers by itself, from the initramfs.
echo /bin/modprobe >/proc/sys/kernel/modprobe
modprobe -a cryptomgr veth bonding cifs ksmbd
lab-ipoib together
ip -batch - <<EOF
link add link ib1 name child type ipoib pkey 0x8001
link add link ib0 name member type ipoib pkey 0x8001
link add team type bond mode active-backup miimon 100
link set member master team
link add wire0 type veth peer name wire1
$(n=0 && for link in child team wire0 wire1; do
	printf 'address add 10.0.%s.1/24 dev %s\nlink set %s up\n' $((n += 1)) "$link" "$link"
done)
EOF
for link in child team wire0; do
	within 30 grep -qx up "/sys/class/net/$link/operstate"
done

mkdir /run/share
mount -t tmpfs share /run/share
: >/run/share/query
# The kernel sees this root under /root.
cat >/etc/ksmbd/ksmbd.conf <<EOF
[global]
	server multi channel support = yes
[share]
	path = /root/run/share
	read only = no
EOF
ksmbd.adduser -a -p secret root >/dev/null
ksmbd.mountd
within 30 listening 445

share() { mount -t cifs //10.0.0.2/share /mnt -o "user=root,password=secret,vers=3.1.1,$1"; }

rdma_bits() {
	share nosharesock
	python3 /lab/fixes/ksmbd-ipoib-rdma/interfaces.py
	umount /mnt
}
