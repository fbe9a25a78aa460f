# shellcheck shell=bash
# What the scripts in this folder share. They source it.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages GROUP...: installs what is missing of those groups of packages.txt.
install_packages() {
  local group package missing=() as_root=()

  while read -r group package; do
    [[ " $* " == *" $group "* ]] || continue
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
      missing+=("$package")
  done <"$top/build-aux/packages.txt"
  ((${#missing[@]} > 0)) || return 0

  ((EUID == 0)) || as_root=(sudo)
  if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-apt-get}" >/dev/null; then
    echo "Weft needs these packages (Debian's names): ${missing[*]}" >&2
    echo "They cannot be installed from here; going on with what this system has." >&2
    return 0
  fi

  echo "Installing ${missing[*]}" >&2
  # A broken third-party source need not stop the installation.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"
}

# configure FOLDER [OPTION...]: sets up that build folder, or gives an existing one the options.
configure() {
  local folder=$top/$1
  shift

  if [[ ! -e $folder/build.ninja ]]; then
    meson setup "$folder" "$top" "$@"
  elif (($# > 0)); then
    meson configure "$folder" "$@"
  fi
}
