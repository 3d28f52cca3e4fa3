# packaging/build fills in the version and the change log.
# The scripts are the same on every distribution, and must stay as they are.
%global __brp_mangle_shebangs %{nil}
%global __brp_python_bytecompile %{nil}
%global __requires_exclude_from ^%{_usrsrc}/.*$
%global __provides_exclude_from ^%{_libdir}/uverbs-trace/.*$
# The manual pages name the folders of documentation, to which rpm would add the version.
# A global would be expanded twice, and give every subpackage the same folder.
%define _docdir_fmt %%{NAME}
%global hook %{_usrsrc}/%{name}-%{version}/scripts/host-hook

# The model needs the headers of Linux 6.1 or later.
%bcond_without cxsim
%bcond_without selftest

Name:		mlx5-backport
Version:	@VERSION@
Release:	1%{?dist}
Summary:	Fixes for the mlx5 drivers of ConnectX cards
License:	GPL-2.0-only
Group:		System Environment/Kernel
Source0:	%{name}-%{version}.tar.xz
BuildRequires:	gcc, make
%if %{with cxsim}
BuildRequires:	kernel-devel
%endif
%if %{with selftest}
BuildRequires:	rdma-core-devel
%endif

%description
Fixes for the Linux drivers of ConnectX cards, and a model of the card.

%package dkms
Summary:	Fixes for the mlx5 drivers of ConnectX cards, built by DKMS
BuildArch:	noarch
Requires:	bzip2, cpio, diffutils, dkms, findutils, gawk, gcc, git-core, gzip, kmod, make
Requires:	openssl, patch, tar, util-linux, xz
Requires(preun): dkms, kmod, util-linux
Recommends:	kernel-devel, (kernel-uek-devel if kernel-uek), (dnf-plugins-core if python3-dnf), dwarves, python3
Suggests:	coccinelle, mlx5-backport-selftest, mokutil

%description dkms
Rebuilds mlx5_core, mlx5_ib and ib_ipoib from each kernel's own source with
fixes on top. The modules keep the kernel's ABI, so the RDMA core and its other
users stay as they are. A kernel that cannot be built for keeps its stock
driver, and its update still finishes.

%if %{with cxsim}
%package cxsim
Summary:	Model of a ConnectX card for QEMU
Group:		Development/Tools

%description cxsim
Serves two connected ports to QEMU over vfio-user, so that the mlx5 drivers and
verbs programs run in a guest without the hardware.
%endif

%if %{with selftest}
%package selftest
Summary:	RDMA and TCP traffic for checking a host with ConnectX cards
Group:		Applications/System
Requires:	ethtool, iputils, (iproute or iproute2)

%description selftest
The program with which "mlx5-backport selftest" sends data through each card,
back to itself or to a peer, and compares what arrives.
%endif

%package uverbs-trace
Summary:	Trace, record and replay the RDMA verbs calls of a program
Group:		Development/Tools

%description uverbs-trace
Prints what a verbs or DPDK program says to its driver, by name. A recording of
that replays on a machine without the card, also under a debugger.

%prep
%setup -q

%build
%if %{with cxsim}
%make_build -C tools/cxsim CFLAGS='%{optflags} -fPIE' LDFLAGS='%{?build_ldflags} -pie'
%endif
%if %{with selftest}
%make_build -C tools/traffic CFLAGS='%{optflags} -fPIE' LDFLAGS='%{?build_ldflags} -pie'
%endif
%make_build -C tools/uverbs-trace CFLAGS='%{optflags} -fPIE' LDFLAGS='%{?build_ldflags} -pie'

%install
packaging/stage %{buildroot} kernel-install
packaging/stage-manual manual/dkms
packaging/stage-manual manual/cxsim
packaging/stage-manual manual/uverbs-trace
%if %{with cxsim}
install -D -m 755 build/cxsim/cxsim %{buildroot}%{_bindir}/cxsim
install -D -m 644 packaging/man/cxsim.1 %{buildroot}%{_mandir}/man1/cxsim.1
%endif
%if %{with selftest}
make -C tools/traffic install DESTDIR=%{buildroot} PREFIX=%{_prefix}
install -D -m 644 packaging/man/mlx5-traffic.1 %{buildroot}%{_mandir}/man1/mlx5-traffic.1
%endif
make -C tools/uverbs-trace install DESTDIR=%{buildroot} PREFIX=%{_prefix} LIB=%{_lib}
install -D -m 644 packaging/man/uverbs-trace.1 %{buildroot}%{_mandir}/man1/uverbs-trace.1

# Not in post, which runs before the old version has gone and before the same
# transaction has brought kernel-devel.
%posttrans dkms
%{hook} configure </dev/null

%preun dkms
if [ "$1" -eq 0 ]; then
	%{hook} remove </dev/null
else
	%{hook} retire </dev/null
fi

%postun dkms
if [ "$1" -eq 0 ] && [ ! -d %{_exec_prefix}/lib/%{name}/packages ]; then
	rm -rf /var/lib/%{name} /var/log/%{name} /var/cache/%{name}
fi

# Source and headers may arrive after the kernel, and SUSE has no kernel-install.
%transfiletriggerin dkms -- /usr/src /lib/modules /usr/lib/modules
cat >/dev/null
[ ! -x %{hook} ] || %{hook} changed </dev/null

%transfiletriggerpostun dkms -- /lib/modules /usr/lib/modules
[ ! -x %{hook} ] || %{hook} changed </dev/null

%files dkms
%license LICENSE
%doc manual/dkms/* packaging/monitoring/alerts.yml packaging/ansible
%{_bindir}/%{name}
%{_usrsrc}/%{name}-%{version}
%{_exec_prefix}/lib/%{name}
%{_exec_prefix}/lib/kernel/install.d/39-%{name}.install
%{_exec_prefix}/lib/systemd/system/%{name}-fetch.*
%{_exec_prefix}/lib/systemd/system/%{name}-repo.*
%{_exec_prefix}/lib/systemd/system/timers.target.d
%{_mandir}/man1/%{name}.1*
%{_datadir}/bash-completion/completions/%{name}

%if %{with cxsim}
%files cxsim
%license LICENSE
%doc manual/cxsim/*
%{_bindir}/cxsim
%{_mandir}/man1/cxsim.1*
%endif

%if %{with selftest}
%files selftest
%license LICENSE
%{_bindir}/mlx5-traffic
%{_mandir}/man1/mlx5-traffic.1*
%endif

%files uverbs-trace
%license LICENSE
%doc manual/uverbs-trace/*
%{_bindir}/uverbs-trace
%{_libdir}/uverbs-trace
%{_mandir}/man1/uverbs-trace.1*

%changelog
