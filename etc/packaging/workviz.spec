# SPDX-License-Identifier: GPL-2.0-or-later
# rpmbuild -tb workviz-VERSION.tar.gz
Name:           workviz
Version:        0.4.0
Release:        1%{?dist}
Summary:        Reports of where a cluster's core-hours went
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc make slurm-devel libcsv-devel mariadb-connector-c-devel systemd-rpm-macros
BuildRequires:  pkgconfig(glib-2.0) >= 2.68
BuildRequires:  pkgconfig(yaml-0.1) pkgconfig(libzstd) pkgconfig(libxxhash) pkgconfig(json-c)
BuildRequires:  pkgconfig(libpcre2-8) pkgconfig(cairo) pkgconfig(libdw) pkgconfig(libelf)
BuildRequires:  pkgconfig(icu-uc) pkgconfig(ncursesw)
BuildRequires:  pkgconfig(libmicrohttpd) pkgconfig(libcurl) pkgconfig(munge)
Requires:       %{name}-common = %{version}-%{release}
Recommends:     dejavu-sans-fonts

%{!?_unitdir:%global _unitdir /usr/lib/systemd/system}
# The shim and the plugin are loaded by path, not linked.
%global __provides_exclude_from ^%{_libdir}/(workviz|slurm)/

%description
The workviz command shows what a job wasted and why, merges the measurements
of Slurm's nodes, serves them to users, and gives a site its usage tables.

%package node
Summary:        Slurm plugin and node daemon of workviz
Requires:       %{name}-common = %{version}-%{release}

%description node
The plugin profiles job steps, and the daemon ships their measurements.
Login nodes need only the plugin, and leave the daemon disabled.

%package common
Summary:        Profiling shim, samples and manual of workviz

%description common
The shim is loaded into programs by the Slurm plugin and by workviz run.

%prep
%setup -q

%build
%configure --with-systemdsystemunitdir=%{_unitdir} --docdir=%{_docdir}/%{name}
%make_build

%install
%make_install

%preun
%{?systemd_preun:%systemd_preun workviz-merge.timer workviz-purge.timer workviz-report.timer workviz-serve.service}

%postun
%{?systemd_postun_with_restart:%systemd_postun_with_restart workviz-serve.service}

%preun node
%{?systemd_preun:%systemd_preun workviz-node.service}

%postun node
%{?systemd_postun_with_restart:%systemd_postun_with_restart workviz-node.service}

%files
%{_bindir}/*
%{_datadir}/bash-completion/completions/workviz
%{_mandir}/man1/*
%{_unitdir}/workviz-merge.*
%{_unitdir}/workviz-purge.*
%{_unitdir}/workviz-report.*
%{_unitdir}/workviz-serve.service
%{_mandir}/man8/workviz-serve.8*

%files node
%{_sbindir}/workviz-node
%{_libdir}/slurm/workviz.so
%{_mandir}/man8/spank_workviz.8*
%{_mandir}/man8/workviz-node.8*
%{_unitdir}/workviz-node.service
%{_unitdir}/run-workviz.mount

%files common
%license COPYING
%{_libdir}/workviz
%{_datadir}/workviz
%{_docdir}/%{name}
%{_mandir}/man5/*
