#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the guest: run each program of build/cases, and print a TAP line for it.

# The exit status of a program that did not get the schedule or the mapping that it needs
SKIP_STATUS=4

cp -r build/cases /tmp && cd /tmp/cases || exit
for name in *; do
	for _ in {1..5}; do
		output=$("./$name")
		status=$?
		[ $status = $SKIP_STATUS ] || break
	done
	printf '# %s\n' "${output//$'\n'/$'\n'# }"
	case $status in
	0) echo "ok - $name" ;;
	"$SKIP_STATUS") echo "ok - $name # SKIP ${output##*skip: }" ;;
	*) echo "not ok - $name" ;;
	esac
done
