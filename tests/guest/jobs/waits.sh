# shellcheck shell=sh
# --off-cpu-thresh where a CPU's number is not its position. A program named onN runs on CPU N.

for cpu in 0 1 2; do
    ln -s demo /bin/on$cpu
done
# nap_on CPU...: a command line that sleeps on each of those CPUs.
nap_on() {
    for cpu in "$@"; do
        printf 'taskset -c %d on%d sleep 3; ' "$cpu" "$cpu"
    done
}

record subset --off-cpu-thresh 8 -e dummy -C 1 -- sh -c "$(nap_on 0 1 2)"
echo 0 > /sys/devices/system/cpu/cpu1/online
record offline --off-cpu-thresh 8 -e dummy -a -- sh -c "$(nap_on 0 2)"
record offline-task --off-cpu-thresh 8 -e dummy -- sh -c "$(nap_on 0 2)"
