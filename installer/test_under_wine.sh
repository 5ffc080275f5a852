#!/usr/bin/env bash
# Builds the installer, then installs, uses, upgrades and removes it under Wine, on Debian or Ubuntu.
# Options go to build.py (--quick). With --no-build, the installer in dist/ is tested as it is.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ -z "${CROPYIELD_IN_XVFB:-}" ]]; then
  packages=(wine wine64 nsis xvfb xauth x11-utils imagemagick fonts-noto-cjk)
  if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    as_root=$([[ $(id -u) == 0 ]] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
  fi
  [[ "${1:-}" == --no-build ]] || python3 installer/build.py "$@"
  CROPYIELD_IN_XVFB=1 exec xvfb-run -a -s "-screen 0 1366x768x24" bash installer/test_under_wine.sh
fi

export WINEPREFIX="$PWD/build/wine" WINEDEBUG=-all LC_ALL=C.UTF-8
# Wine's own C library lacks functions that NumPy needs, and OpenMP cannot read its processor layout.
export WINEDLLOVERRIDES="mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;ucrtbase=n,b" KMP_AFFINITY=disabled
unset CROPYIELD_HOME
trap 'wineserver -k || true' EXIT
rm -rf "$WINEPREFIX"
folder='C:\農 場\Crop Yield'
app="$WINEPREFIX/drive_c/農 場/Crop Yield"
data="$WINEPREFIX/drive_c/資料"
workspace='C:\資料\合作社.db'

step() { echo "[${SECONDS}s] $*"; }
# Python under Wine cannot write straight to a file, so its output goes through pipes.
windows() { timeout 600 wine "$@" </dev/null 2> >(sed '/wine32\|multiarch\|execute "dpkg\|apt-get install/d' >&2) | cat; }
cropyield() { windows "$app/cropyield.exe" "$@"; }
has() { grep -a -- "$1" >/dev/null || { echo "Expected to find: $1" >&2; exit 1; }; }

install() {
  # NSIS wants /D last and unquoted, and Wine quotes any argument with a space in it.
  # shellcheck disable=SC2086
  windows dist/CropYieldDesktop-setup.exe /S /D=$folder
  # Qt aborts under Wine when it asks for the desktop's settings.
  cat >"$app/rt/Lib/site-packages/sitecustomize.py" <<'PYTHON'
from PySide6.QtGui import QGuiApplication
QGuiApplication.setDesktopSettingsAware(False)
PYTHON
}

step "install"
windows wineboot -i
windows winecfg -v win10
mkdir -p "$data"
install
find "$WINEPREFIX/drive_c/users" -name 'Crop Yield Desktop.lnk' | has "Start Menu"
windows reg query 'HKCU\Environment' /v Path | has "Crop Yield"
ls "$app/rt" | has vcruntime140.dll
ls "$app/licences" | has torch

step "demo, training and forecasts"
cropyield demo "$workspace"
cropyield train "$workspace" --model cnn | has ",cnn,"
cropyield train "$workspace" --model xgboost | has ",xgboost,"
cropyield forecast "$workspace" | has ",growing,"
cropyield report "$workspace" --out 'C:\資料\週報.pdf'
head -c 5 "$data/週報.pdf" | has %PDF

step "plugin"
cropyield plugins install "$folder\\plugin examples\\extra_trees.py"
cropyield train "$workspace" --model extra-trees | has ",extra-trees,"

step "window"
windows "$app/rt/pythonw.exe" -I -m cropyield_desktop open "$workspace" &
for attempt in $(seq 120); do
  sleep 1
  import -window root build/wine-window.png
  # The bars of the weekly supply are drawn in this blue.
  blue=$(convert build/wine-window.png -fill black +opaque '#0072B2' -fill white -opaque '#0072B2' -format '%[fx:int(mean*w*h)]' info:)
  ((blue < 5000)) || break
  ((attempt < 120)) || { echo "The window drew no outlook. See build/wine-window.png." >&2; exit 1; }
done
wineserver -k
wait || true

step "upgrade"
touch "$app/rt/stale.py"
before=$(sha256sum <"$data/合作社.db")
install
[[ ! -e "$app/rt/stale.py" && $(sha256sum <"$data/合作社.db") == "$before" ]] || { echo "The upgrade went wrong." >&2; exit 1; }
cropyield plugins list | has "extra-trees"
cropyield check "$workspace"

step "uninstall"
windows "$app/uninstall-cropyield.exe" /S
wineserver -w
[[ ! -e "$app" && $(sha256sum <"$data/合作社.db") == "$before" ]] || { echo "The removal went wrong." >&2; exit 1; }
find "$WINEPREFIX/drive_c/users" -path '*CropYieldDesktop/plugins/*' | has extra_trees.py
find "$WINEPREFIX/drive_c/users" -path '*CropYieldDesktop/backups/*' | has automatic.db
step "The installer passed under Wine. The window is in build/wine-window.png."
