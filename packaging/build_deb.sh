#!/usr/bin/env bash
# usage: build_deb.sh BINARY FOLDER
# Packages the binary for the Debian release that this runs on, and prints the package's path.
set -euo pipefail
umask 022

binary=$(realpath "$1")
folder=$(realpath "$2")
cd "$(dirname "${BASH_SOURCE[0]}")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/cellar
documents=$root/usr/share/doc/cellar

install -D --strip "$binary" "$root/usr/bin/cellar"
install -D -m 644 -t "$root/lib/systemd/system" cellar.service
install -D -m 644 -t "$root/etc/cellar" cellar.toml
install -D -m 644 -t "$documents/docs" ../docs/*.md
install -m 644 ../README.md "$documents"
install -m 644 ../LICENSE "$documents/copyright"
install -D -t "$root/DEBIAN" postinst prerm postrm
echo /etc/cellar/cellar.toml >"$root/DEBIAN/conffiles"

# dpkg-shlibdeps works only in a source package.
touch "$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps --warnings=0 -O "$root/usr/bin/cellar")
version=$("$binary" --version)
version=${version#cellar }
architecture=$(dpkg --print-architecture)
cat >"$root/DEBIAN/control" <<END
Package: cellar
Version: $version
Architecture: $architecture
Maintainer: The Cellar maintainers
Section: database
Priority: optional
Installed-Size: $(du -sk "$root" | cut -f1)
Depends: adduser, procps, ${libraries#shlibs:Depends=}
Description: server for rows that many clients change at once
 HBase's tables and atomic row operations, and Riak's mergeable data types,
 for their existing clients, on an embedded store or an HBase cluster.
END

package=$folder/cellar_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zzstd -z6 --build "$root" "$package" >/dev/null
echo "$package"
