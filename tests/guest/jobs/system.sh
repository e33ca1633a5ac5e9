# shellcheck shell=sh
# Recordings of whole CPUs, which would see and disturb everything else on a build machine.

record group -a -e '{cpu-clock,task-clock}:S' -c 4000000 -- demo forks 4 60
# The program is loaded on CPU 0, and moves to CPU 1 only then.
# shellcheck disable=SC2016 # the inner shell expands it
record elsewhere -e cpu-clock:u -c 4000000 -C 1 -- taskset -c 0 sh -c \
    'demo spin 500 & until grep -q demo /proc/$!/maps; do :; done; taskset -p 2 $!; wait'
try stat pconv stat -a -e cpu-clock -o stat.data -- true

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
