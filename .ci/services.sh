# Installs the programs that tests start, and puts them where the tests look.
cache="${XDG_CACHE_HOME:-$HOME/.cache}/convoke-ci"

if [ -z "${LLAMA_SERVER:-}" ] && ! command -v llama-server >/dev/null; then
  export LLAMA_SERVER="$cache/llama-9222/bin/llama-server"
  if [ ! -x "$LLAMA_SERVER" ]; then
    command -v micromamba >/dev/null || { echo "Install micromamba, or llama.cpp itself, first." >&2; exit 2; }
    micromamba create -y -q -p "$cache/llama-9222" -c conda-forge 'llama.cpp=9222=cpu*'
  fi
fi

# Read-only roles get an overlay, which bubblewrap has from 0.11.
if ! bwrap --help 2>/dev/null | grep -- --overlay-src >/dev/null; then
  if [ ! -x "$cache/bubblewrap/bin/bwrap" ]; then
    command -v micromamba >/dev/null || { echo "Install micromamba, or bubblewrap 0.11 or later, first." >&2; exit 2; }
    micromamba create -y -q -p "$cache/bubblewrap" -c conda-forge 'bubblewrap>=0.11'
  fi
  mkdir -p "$cache/bin"
  ln -sf "$cache/bubblewrap/bin/bwrap" "$cache/bin/bwrap"
  export PATH="$cache/bin:$PATH"
fi

missing=()
for pair in chromium:chromium socat:socat ps:procps redis-server:redis-server tmux:tmux pgbouncer:pgbouncer; do
  command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
done
# Debian keeps the programs of the PostgreSQL server off the PATH.
command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
if [ "${#missing[@]}" -gt 0 ]; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -q
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -q -y "${missing[@]}"
fi
