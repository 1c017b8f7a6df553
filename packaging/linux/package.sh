#!/usr/bin/env bash
# Started by ./dev package, which has built the programs: package.sh BUILD TOOLKIT OUTPUT VERSION
set -euo pipefail
build=$1 toolkit=$2 output=$3 version=$4
umask 022
stage=$build/stage
rm -rf "$stage"

# add_licence PREFIX NAME FILE
add_licence() { install -D -m 644 "$3" "$1/share/doc/overlapse/licences/$2.txt"; }

nvidia_licence() {
  if [[ -f $toolkit/EULA.txt ]]; then
    echo "$toolkit/EULA.txt"
  else
    echo "$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$toolkit"/conda-meta/cuda-cupti-[0-9]*.json)/info/licenses/LICENSE"
  fi
}

# CUPTI comes along, so that a driver is all that a machine needs.
install_server() {
  local cupti package
  cmake --install "$build" --prefix "$1" --component server --strip >/dev/null
  cupti=$(sed -n 's/^CUPTI_LIBRARY:FILEPATH=//p' "$build/CMakeCache.txt")
  install -m 644 "$cupti" "$1/lib/overlapse/$(objdump -p "$cupti" | awk '/SONAME/ { print $2 }')"
  add_licence "$1" nvidia-cuda "$(nvidia_licence)"
  for package in libcli11-dev nlohmann-json3-dev; do add_licence "$1" "$package" "/usr/share/doc/$package/copyright"; done
}

make_tarball() {
  local name library path package
  name=overlapse-$version-linux-$(uname -m)
  install_server "$stage/$name"
  # All but what every distribution has.
  ldd "$build"/bin/overlapse{,-runner} "$build/lib/overlapse/"*.so |
    awk '/=>/ && $1 !~ /^lib(c|m|z|zstd|gcc_s|stdc\+\+)\.so/ { print $1, $3 }' | sort -u | while read -r library path; do
    install -m 644 "$path" "$stage/$name/lib/overlapse/$library"
    package=$(dpkg-query --search "*/$library" | cut -d: -f1)
    add_licence "$stage/$name" "$package" "/usr/share/doc/$package/copyright"
  done
  tar -C "$stage" --owner=0 --group=0 -czf "$output/$name.tar.gz" "$name"
  echo "$output/$name.tar.gz needs $(objdump -p "$stage/$name"/{bin,lib/overlapse}/* >"$stage/needs" &&
    for library in GLIBC GLIBCXX; do grep -o "${library}_[0-9.]*$" "$stage/needs" | sort -V | tail -1; done | xargs)"
}

make_deb() {
  local root=$stage/debian/overlapse architecture depends
  local maintainer="${DEBFULLNAME:-The Overlapse project} <${DEBEMAIL:-root@localhost}>"
  install_server "$root/usr"
  cmake --install "$build" --prefix "$root/usr" --component desktop --strip >/dev/null
  gzip -9n "$root"/usr/share/man/man1/*
  ln -s overlapse.1.gz "$root/usr/share/man/man1/overlapse-runner.1.gz"
  # Debian's policy wants one in every package.
  printf 'overlapse (%s) unstable; urgency=medium\n\n  * Release %s.\n\n -- %s  %s\n' "$version" "$version" "$maintainer" \
    "$(date -R)" | gzip -9n >"$root/usr/share/doc/overlapse/changelog.gz"
  cat "$root"/usr/share/doc/overlapse/{NOTICES.md,LICENSE} >"$root/usr/share/doc/overlapse/copyright"
  mkdir "$root/DEBIAN"
  printf 'Source: overlapse\n\nPackage: overlapse\nArchitecture: any\n' >"$stage/debian/control"
  depends=$(cd "$stage" && dpkg-shlibdeps -O --warnings=0 "$root"/usr/bin/* "$root"/usr/lib/overlapse/*.so)
  architecture=$(dpkg --print-architecture)
  cat >"$root/DEBIAN/control" <<END
Package: overlapse
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${depends#*=}, qt6-qpa-plugins, fonts-dejavu-core
Section: devel
Priority: optional
Description: shows whether CUDA work overlaps, says why not, and proves the fix
 Runs scenarios and records programs on an NVIDIA GPU, and draws a timeline
 for each stream. With no GPU it opens, explains and compares captures and
 the traces of other profilers.
END
  dpkg-deb --root-owner-group --build "$root" "$output/overlapse_${version}_$architecture.deb" >/dev/null
  echo "$output/overlapse_${version}_$architecture.deb"
}

make_tarball
make_deb
