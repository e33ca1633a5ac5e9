# shellcheck shell=sh
# One CPU whose clock follows its instructions, two cycles to each, with six general counters.

record healthy -e '{cycles,instructions}:S' -c 400000 -- demo spin 100
record default --call-graph dwarf -F 1000 -- demo spin 50
record spellings -e 'cycles,r11,armv8_pmuv3/event=0x11/,armv8_pmuv3/cpu_cycles/' \
    -e arm_ac57::CPU_CYCLES -c 1000000 -- demo spin 50
record children -e '{cycles,instructions}:S' -c 1000000 -- demo forks 1 5
record tracepoint -e sched:sched_switch -- demo sleep 3
record too-large -e '{cycles,r8,r8,r8,r8,r8,r8,r8,r8}' -- true
record unsupported -e branches -- true
record pinned -e r8:D,r8:D,r8:D,r8:D,r8:D,r8:D,r8:D -c 1000000 -- demo spin 5
try pinned-stat pconv stat --format json -e r8:D,r8:D,r8:D,r8:D,r8:D,r8:D,r8:D -- demo spin 5
try multiplexed pconv stat --format json -o multiplexed.data \
    -e cycles,r8,r8,r8,r8,r8,r8,r8,r8,r8,r8,r8,r8 -- demo spin 200
named=armv8_pmuv3/inst_retired/
named=$named,$named,$named,$named
try multiplexed-sysfs pconv stat --format json -o multiplexed-sysfs.data \
    -e "cycles,$named,$named,$named" -- demo spin 100
try query pconv sql healthy.data --format csv \
    'SELECT function, count(*) AS samples FROM sample GROUP BY 1 ORDER BY 2 DESC LIMIT 2'

mkdir /small
mount -t tmpfs -o size=128k small /small
try full pconv record -o /small/full.data --call-graph dwarf -F 1000 -- demo spin 60000
cp /small/full.data .

set_rate 1000
record throttled -e '{cycles,instructions}:S' -c 400000 -- demo spin 100
record too-fast -F 2000 -- true
record lowered -- demo spin 10
set_rate 100000

# record_as_user NAME ARGUMENTS
record_as_user() {
    try "$1" su user -c "ulimit -l 0; pconv record -o $1.data $2"
}

set_perf event_paranoid 3
record_as_user forbidden '-- true'
set_perf event_paranoid 2
record_as_user user '-g -F 1000 -- demo spin 50'
record_as_user user-off-cpu '--off-cpu -- demo sleep 3'
record_as_user user-all '-a -- true'
record_as_user user-kernel '-e cycles:k -- true'
record_as_user user-other '-p 1 -- true'
record_as_user user-tracepoint '-e sched:sched_switch -- true'
record_as_user user-locked '-m 4M -- true'
