# shellcheck shell=sh
# Recordings of whole CPUs, which would see and disturb everything else on a build machine.

record group -a -e '{cpu-clock,task-clock}:S' -c 4000000 -- demo forks 4 60
# The program is loaded on CPU 0, and moves to CPU 1 only then.
# shellcheck disable=SC2016 # the inner shell expands it
record elsewhere -e cpu-clock:u -c 4000000 -C 1 -- taskset -c 0 sh -c \
    'demo spin 500 & until grep -q demo /proc/$!/maps; do :; done; taskset -p 2 $!; wait'
try stat pconv stat -a -e cpu-clock -o stat.data -- true

mount -t cgroup2 none /sys/fs/cgroup
mkdir /sys/fs/cgroup/box
record no-controller -G box -- true
echo +pids > /sys/fs/cgroup/cgroup.subtree_control
ln -s demo /bin/inside
boxed='demo spin 100 & sh -c "echo 0 > /sys/fs/cgroup/box/cgroup.procs; exec inside spin 200"; wait'
record cgroup -e cpu-clock -c 4000000 -G box -- sh -c "$boxed"
try cgroup-stat pconv stat -e cpu-clock -G box -o cgroup-stat.data -- demo spin 20
# This kernel flags the maps of an older event when a newer one asks for build ids.
for flag in -N --buildid-mmap; do
    record "beside$flag" -e cpu-clock:u -c 4000000 -- \
        pconv record -o /dev/null -e cpu-clock:u -c 4000000 $flag -- demo spin 100
done

sleep 1000 &
bystander=$!
echo $bystander > bystander.out
for signal in TERM HUP; do
    pconv record -o $signal.data -e cpu-clock:u -c 4000000 -a --threads 2> $signal.err &
    until [ -e $signal.data ]; do sleep 0.1; done
    kill -$signal $!
    try $signal-end wait $!
done
kill $bystander
