#!/usr/bin/env bash
# Usage: with_slurm.sh COMMAND...
# Runs a command beside a one-node Slurm that nothing else on the machine can see.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

fail() {
    echo "with_slurm.sh: $*" >&2
    exit 1
}

if [[ ${1:-} != --inside ]]; then
    for program in slurmctld slurmd sbatch munged mungekey ip unshare; do
        command -v $program >/dev/null ||
            fail "$program is missing. On Debian: apt-get install slurm-wlm munge iproute2"
    done
    ((EUID == 0)) || fail "this needs root, for the namespaces and for slurmd."
    # Slurm listens on every address, hence the private network. The private process table
    # ends any job that is still running, even if this script is killed.
    exec unshare --net --mount --uts --pid --fork --kill-child --mount-proc \
        bash "$0" --inside "$@"
fi
shift
((BASHPID == 1)) || fail "--inside is for this script's own use."

state=$(mktemp -d /tmp/cityshift-slurm.XXXXXX)
chmod 755 "$state" # munged insists that every user can reach its socket
daemons=()

stop() {
    if ((${#daemons[@]})); then
        kill "${daemons[@]}" || true
        wait "${daemons[@]}" || true
    fi
    rm -rf "$state"
}
trap stop EXIT
trap 'exit 130' INT TERM

wait_until() {
    for _ in {1..60}; do
        "$@" && return
        sleep 1
    done
    tail -n 20 "$state"/*.log >&2
    fail "Slurm did not start."
}

node_is_idle() { [[ $(sinfo --noheader --format %T 2>/dev/null) == idle ]]; }

echo node >/proc/sys/kernel/hostname
ip link set lo up
ip address add 127.0.0.2/8 dev lo # getaddrinfo wants an address besides 127.0.0.1

# SLURM_CONF does not reach the jobs, so the config covers the default one, in this namespace only.
unset "${!SLURM_@}" "${!SBATCH_@}"
mkdir "$state"/{etc,controller,node}
sed "s|@STATE@|$state|; s|@CPUS@|$(nproc)|" "$(dirname "$0")/slurm.conf" >"$state/etc/slurm.conf"
mount --bind "$state/etc" /etc/slurm
echo "127.0.0.1 localhost node" >"$state/hosts"
mount --bind "$state/hosts" /etc/hosts

mungekey --create --keyfile "$state/munge.key"
munged --foreground --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munged.pid" --seed-file "$state/munge.seed" &>"$state/munged.log" &
daemons+=($!)
wait_until test -S "$state/munge.socket"
for daemon in slurmctld slurmd; do
    $daemon -D &>"$state/$daemon.log" &
    daemons+=($!)
done
wait_until node_is_idle

"$@"
