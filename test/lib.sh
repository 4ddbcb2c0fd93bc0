# shellcheck shell=bash
# What the scripts behind `make test`, `make demo` and `make bench` share.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Callbacks ignore arguments, designated initializers omit fields, and core's macros mix signs.
export STRICT_WARNINGS="-Wall -Wextra -Werror -Wno-unused-parameter -Wno-missing-field-initializers -Wno-sign-compare"
passed=0
failed=0

as_root() {
  if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

# The server's programs refuse to run as root.
as_ordinary_user() {
  if [[ $EUID -eq 0 ]]; then runuser -u postgres -- "$@"; else "$@"; fi
}

# Installs those of the named Debian packages that are missing.
need_packages() {
  local name missing=()
  for name; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
}

# Sets PG_CONFIG and $major: to the given server, or else to Debian's, which is installed if need be.
need_server() {
  need_packages build-essential
  if [[ -z ${PG_CONFIG:-} ]]; then
    need_packages postgresql-common
    major=$(/usr/share/postgresql-common/supported-versions | tail -n 1)
    need_packages "postgresql-$major" "postgresql-server-dev-$major"
    PG_CONFIG=/usr/lib/postgresql/$major/bin/pg_config
  fi
  export PG_CONFIG
  major=$("$PG_CONFIG" --version | sed -E 's/[^0-9]*([0-9]+).*/\1/')
}

# Sets $work to a folder that is removed on exit, and that the server's user can read.
make_work_folder() {
  work=$(mktemp -d /tmp/zonemap-work.XXXXXX)
  chmod 755 "$work"
  trap 'rm -rf "$work"' EXIT
}

# Runs `make install` in the current folder, with sudo if that is needed.
make_install() {
  if [[ -w $("$PG_CONFIG" --pkglibdir) ]]; then
    make -s PG_CONFIG="$PG_CONFIG" "$@" install
  else
    as_root make -s PG_CONFIG="$PG_CONFIG" "$@" install
  fi
}

# Copies the checkout to the folder $1, builds it there and installs it. Further arguments go to make.
install_extension() (
  local copy=$1
  shift
  mkdir -p "$copy"
  tar -C "$top" -c --exclude=.git --exclude='*.o' --exclude='*.bc' --exclude='*.so' --exclude=./results . | tar -C "$copy" -x
  chmod -R a+rX "$copy"
  cd "$copy" || exit
  make -s -j "$(nproc)" PG_CONFIG="$PG_CONFIG" with_llvm=no "$@" && make_install with_llvm=no "$@"
)

# Runs a command, and adds its results to $passed and $failed. They are taken from its last line
# "N passed, N failed", or else from pg_regress's or prove's lines; failing that it is one test.
tally() {
  local title=$1 log status=0 good bad
  shift
  echo "== $title"
  log=$(mktemp)
  "$@" >"$log" 2>&1 || status=$?
  read -r good bad < <(awk '
    /^[0-9]+ passed, [0-9]+ failed/ { summed = 1; sum_good = $1; sum_bad = $3 }
    /^ok [0-9]+ +[-+] | \.\.\. ok / { good++ }
    /^not ok [0-9]+ +[-+] | \.\.\. FAILED / { bad++ }
    /^Files=[0-9]+, Tests=/ { split($2, field, /[=,]/); good += field[2] }
    END { print (summed ? sum_good : good + 0), (summed ? sum_bad : bad + 0) }' "$log")
  if [[ $status -ne 0 ]]; then
    tail -n 150 "$log"
    ((bad > 0)) || bad=1
  fi
  ((good + bad > 0)) || good=1
  echo "   ok: $good, not ok: $bad"
  passed=$((passed + good))
  failed=$((failed + bad))
  rm -f "$log"
}

# Prints the closing line, and fails if any test did.
finish_tally() {
  echo "$passed passed, $failed failed"
  [[ $failed -eq 0 ]]
}
