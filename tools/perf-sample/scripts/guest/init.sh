# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # job.py sets job_* and PMU
#
# PID 1 of the guest. The root file system is the host's, read-only.

# mount_share TAG CACHE_MODE DIRECTORY
mount_share() { mount -n -t 9p -o "trans=virtio,version=9p2000.L,cache=$2,msize=262144" "$1" "$3"; }

export PATH=/usr/sbin:/usr/bin:/sbin:/bin
set -e
# Mount /proc first: "mount -a" skips what /proc/mounts lists, and that is still the host's.
mount -n -t proc proc /proc
mount -n -t tmpfs run /run
mkdir -m 1777 /run/upper /run/work /run/root /run/streams /dev/pts /dev/shm
mount -n -a -T "$job_tools_directory/scripts/guest/fstab"
if ((job_is_cwd_writable)); then
	# It is missing if the host has it below /run or /dev/shm.
	[ -d "$job_working_directory" ] || mkdir -p "$job_working_directory"
	mount_share cwd loose "$job_working_directory"
fi
mount_share out mmap "$job_output_directory"
ln -s /proc/self/fd /dev/fd
ln -s /proc/self/fd/0 /dev/stdin
ln -s /proc/self/fd/1 /dev/stdout
ln -s /proc/self/fd/2 /dev/stderr
ip link set lo up

# The caller's perf configuration, with a writable build-ID cache
if [ -r "$job_perf_config" ]; then
	printf '%s\n' "$(< "$job_perf_config")"
fi > /run/perfconfig
printf '[buildid]\n\tdir = /run/root/.debug\n' >> /run/perfconfig
# An emulated interrupt is slow enough to make perf lower its maximum sample rate.
echo 0 > /proc/sys/kernel/perf_cpu_time_max_percent

until compgen -G '/dev/vport*p1' > /dev/null; do
	sleep 0.05
done
cd "$job_working_directory"
umask "$job_umask"
# This shell stays PID 1, and reaps orphans.
"$job_agent" /dev/vport*p1 "${job_arguments[@]}"
