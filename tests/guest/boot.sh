#!/bin/sh
# boot.sh DIRECTORY JOB QEMU_OPTION...: runs jobs/JOB.sh in an emulated arm64 machine, and leaves
# the files that it made in DIRECTORY/JOB. It needs neither KVM nor a network.
set -eu
top=$1 job=$2
shift 2
out=$top/$job
rm -rf "$out"
mkdir "$out"
truncate -s 64M "$out/disk"
if ! timeout 300 qemu-system-aarch64 -machine virt -cpu cortex-a57 -accel tcg "$@" -m 512 \
    -nic none -nographic -no-reboot -kernel "$top/vmlinuz" -initrd "$top/initramfs" \
    -append "console=ttyAMA0 quiet panic=-1 mitigations=off cryptomgr.notests job=$job" \
    -drive "file=$out/disk,format=raw,if=none,id=out" -device nvme,drive=out,serial=out \
    < /dev/null > "$out/console.log" 2>&1 ||
    ! tar -xf "$out/disk" -C "$out" --no-same-owner || [ ! -e "$out/finished" ]; then
    cat "$out/console.log"
    echo "the guest hung or failed in $job.sh" >&2
    exit 1
fi
rm "$out/disk"
