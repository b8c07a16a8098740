#!/usr/bin/env bash
# One job over TCP between two hosts that are made of namespaces. Each has its own network and name,
# and the second's monotonic clock is an hour ahead. They are joined only to each other.
if [[ ${1-} == --agent ]]; then # stands in for ssh: [OPTION...] HOST COMMAND...
    shift
    while [[ $1 == -* ]]; do shift; done
    exec nsenter -t "$SECOND_HOST" --net --uts --mount --time --wd="$PWD" sh -c "${*:2}"
fi
if [[ ${1-} != --inside ]]; then
    isolate=(unshare --net --uts --mount)
    ((EUID)) && isolate+=(--map-root-user)
    if ! command -v ip >/dev/null || ! "${isolate[@]}" --time --fork true 2>/dev/null; then
        echo 'Two hosts: skipped; it needs ip, and network and time namespaces.'
        exit
    fi
    exec "${isolate[@]}" "$0" --inside
fi
self=$(realpath "$0")
# shellcheck source=mpi.bash
source "$SRCDIR/tests/bench/mpi.bash"

unshare --net --uts --mount --time --monotonic 3600 --fork --kill-child sh -c 'echo $$ >second; exec sleep 300' &
trap 'kill -KILL $!; rm -rf "$scratch"' EXIT
disown
timeout 10 sh -c 'until [ -s second ]; do sleep 0.05; done'
SECOND_HOST=$(<second)
export SECOND_HOST
ip link add wire type veth peer name wire netns "$SECOND_HOST"
set_up() {
    # UCX looks for interfaces in /sys, which shows those of the namespace that mounted it.
    echo "hostname $1 && mount -t sysfs sysfs /sys &&
          ip link set lo up && ip address add $2/24 dev wire && ip link set wire up"
}
sh -c "$(set_up first 192.0.2.1)"
"$self" --agent second "$(set_up second 192.0.2.2)"
await_link="until ip link show wire | grep -q 'state UP'; do sleep 0.1; done"
timeout 10 sh -c "$await_link"
timeout 10 "$self" --agent second "$await_link"
printf '#!/bin/sh\nexec "%s" --agent "$@"\n' "$self" >agent
chmod +x agent
$MPICC -O2 -g "$SRCDIR/tests/bench/two_hosts.c" -o two_hosts

if is_open_mpi; then
    launcher=(--mca plm_rsh_agent "$PWD/agent" --mca pml ob1 --mca btl 'tcp,self' --bind-to none
        --host '192.0.2.1,192.0.2.2')
else
    launcher=(-launcher ssh -launcher-exec "$PWD/agent" -iface wire -genv UCX_TLS 'tcp,self'
        -genv UCX_NET_DEVICES wire -hosts '192.0.2.1,192.0.2.2')
fi
timeout -k 5 120 "$MPIRUN" "${launcher[@]}" -np 2 env TRACE_ALL_EVENTS=yes "$BUILD/bin/memtrace" run \
    ./two_hosts >marks </dev/null

memtrace report --json . | jq -er 'select(.complete and [.ranks[].host] == ["first", "second"]) |
    "Two hosts: both ranks reported, and sent \([.mpi_peers[].bytes] | join(" and ")) bytes."'
# On each rank, the least delay from a reading to its event; they differ by the epochs' error.
# The readings are whole microseconds, which adds one.
memtrace export --perfetto | jq -r '.traceEvents[] | select(.name == "MPI_Barrier") | .ts' |
    paste <(sort -s -n -k 1,1 marks) - |
    awk 'NR == 1 { origin = $2 }
         { delay = $3 - ($2 - origin); if (!($1 in least) || delay < least[$1]) least[$1] = delay }
         END { error = least[1] - least[0]
               printf "Their clocks differ by an hour, and were aligned to within %.0f us.\n",
                      1 + (error < 0 ? -error : error) }'
