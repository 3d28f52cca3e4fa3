Name:		mlx5-backport-modules
Version:	@VERSION@
Release:	1
Summary:	Fixed ConnectX drivers for every kernel of this repository
License:	GPL-2.0-only
Group:		System Environment/Kernel
AutoReqProv:	no
Requires:	@MODULES@
Recommends:	mlx5-backport-selftest

%global debug_package %{nil}
%global late /usr/lib/mlx5-backport/late

%description
It brings the modules for each kernel, which wait until that kernel is
installed. It never holds back a kernel.

%if @HOLD@
%package hold
Summary:	Holds back kernels that have no fixed ConnectX drivers yet
Requires:	%{name} >= %{version}
Conflicts:	kernel-uname-r > @NEWEST@

%description hold
With this package, dnf installs no kernel that is later than the last for
which the repository has modules. That also holds back security updates.
%endif

%install
install -D -m 755 %{_sourcedir}/late %{buildroot}%{late}

%transfiletriggerin -- /lib/modules /usr/lib/modules
cat >/dev/null
%{late}

%files
%dir /usr/lib/mlx5-backport
%{late}

%if @HOLD@
%files hold
%endif
