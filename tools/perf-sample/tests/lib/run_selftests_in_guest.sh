#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: run_selftests_in_guest.sh LOG_DIRECTORY PROGRAM_DIRECTORY 'PROGRAM [ARGUMENT...]'...
#
# Write each program's output to LOG_DIRECTORY/PROGRAM.tap, and its exit status to PROGRAM.status.
cd "$2" || exit
for call in "${@:3}"; do
	read -ra words <<< "$call"
	# A pipe keeps the file system's work out of the task that is sampled.
	"./${words[0]}" "${words[@]:1}" 2>&1 | cat > "$1/${words[0]}.tap"
	echo "${PIPESTATUS[0]}" > "$1/${words[0]}.status"
done
