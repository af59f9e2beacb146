# What the checks of the packages share. Each works in a folder of its own, with no Prowl on Lua's paths.
set -eu
unset LUA_PATH LUA_CPATH
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "$0: $1" >&2
  exit 1
}

# quietly COMMAND...: keeps the output in $work/log, and shows it if the command fails.
quietly() {
  "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2; fail "this failed: $*"; }
}

# expect TEXT COMMAND...: the command succeeds and prints the text.
expect() {
  text=$1
  shift
  quietly "$@"
  grep -qF -- "$text" "$work/log" || { cat "$work/log" >&2; fail "'$text' was not printed by: $*"; }
}

# The README's program. It reads its level from the current folder.
sed -n '/^```lua$/,/^```$/{/^```/!p}' README.md >"$work/readme.lua"

# A square of 3 by 4 for the command and the C example to cross.
printf 'v 0 0 0\nv 0 0 4\nv 3 0 4\nv 3 0 0\nf 1 2 3 4\n' >"$work/square.obj"
