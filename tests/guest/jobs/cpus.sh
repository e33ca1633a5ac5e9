# shellcheck shell=sh
# Four CPUs. A program named onN only ever runs on CPU N.

for cpu in 0 1 2 3; do
    ln -s demo /bin/on$cpu
done
# on_each CPU...: a command line that keeps those CPUs busy.
on_each() {
    for cpu in "$@"; do
        printf 'taskset -c %d on%d spin 100 & ' "$cpu" "$cpu"
    done
    echo wait
}
cpu1=/sys/devices/system/cpu/cpu1/online
clock='-ecpu-clock/freq=250/'

record subset "$clock" -C 2,3 -- sh -c "$(on_each 0 2 3)"
try subset-stat pconv stat -e cpu-clock -C 2,3 -o subset-stat.data -- true

echo 0 > $cpu1
record offline "$clock" -a --threads -- sh -c "$(on_each 0 2 3)"
record offline-task "$clock" -- sh -c "$(on_each 0 2 3)"
record offline-listed "$clock" -C 1-3 -- sh -c "$(on_each 2 3)"
record offline-only "$clock" -C 1 -- true
echo 1 > $cpu1

record unplugged "$clock" -a --threads -- sh -c "$(on_each 1); echo 0 > $cpu1; $(on_each 0 2 3)"
echo 1 > $cpu1

# Signals its parent, the recorder, and lists what that holds before and after its teardown.
cat > /tmp/witness <<'END'
holdings() { ls -l /proc/$PPID/fd /proc/$PPID/map_files; }
trap 'echo after; holdings; exit 9' TERM
holdings
kill -$1 $PPID
while :; do :; done
END

for round in 1 2 3; do
    record exit-$round "$clock" -a --threads -- demo threads 4 10
    for signal in INT TERM; do
        record $signal-$round "$clock" -a --threads=3 -- sh /tmp/witness $signal
    done
done
try survivors pidof demo pconv
