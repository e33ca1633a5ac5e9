#!/bin/busybox sh
# shellcheck shell=sh
# The guest's first process: runs the job that the kernel's command line names, in /out, then
# writes /out to the disk as a tar archive.
/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
echo 'user:x:1000:1000::/tmp:/bin/sh' > /etc/passwd
chmod 1777 /out /tmp
cd /out || exit

# try NAME COMMAND...: keeps the command's output and status for the tests.
try() {
    name=$1
    shift
    status=0
    "$@" > "$name.out" 2> "$name.err" || status=$?
    echo $status > "$name.status"
}

# record NAME ARGUMENT...
record() {
    name=$1
    shift
    try "$name" pconv record -o "$name.data" "$@"
}

set_perf() {
    echo "$2" > "/proc/sys/kernel/perf_$1"
}

# With a CPU time limit, the kernel would lower the rate because emulated interrupts are slow.
set_rate() {
    set_perf cpu_time_max_percent 25
    set_perf event_max_sample_rate "$1"
    set_perf cpu_time_max_percent 0
}

set_rate 100000
(
    set -e
    # shellcheck source=/dev/null
    . "/jobs/${job:?}.sh"
    uname -r > finished
)
tar -cf /dev/nvme0n1 . && sync
poweroff -f
