# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2317 # the guest expands commands; check calls functions
# Tier: default
# make vm and run_in_vm.py behave like a local command.
# shellcheck source=tools/perf-sample/tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

RUN_IN_VM=$TOOLS/run_in_vm.py
RUN_IN_TERMINAL=$TESTS/vm/run_in_terminal.py
# Prints "running" after some samples, and then never exits.
BUSY_LOOP='i=0; while :; do [ $((i += 1)) != 20000 ] || echo running >&2; done'
export PMU=none SMP=1 MEM='' NUMA='' TIMEOUT=300

# in_new_directory COMMAND...: run COMMAND as a user would, outside the repository.
in_new_directory()
(
	unset PYTHONPATH
	cd "$(mktemp -d "$SCRATCH/my job, XXX")" && "$@"
)

# assert_recording FILE COMMAND_NAME: perf has finished FILE, which has samples of that command.
assert_recording() { "$PERF" script -i "$1" -F comm | grep -cw "$2"; }

# wait_until COMMAND...
wait_until()
{
	local deadline=$((SECONDS + TIMEOUT))

	until "$@"; do
		((SECONDS < deadline)) && sleep 0.1 || return
	done
}

test_record_on_terminal()
{
	cp /bin/ls 'my ls' &&
		assert_output 'Captured and wrote .* perf.data' \
			"$RUN_IN_TERMINAL" -- "$RUN_IN_VM" perf record './my ls' &&
		assert_recording perf.data 'my ls'
}

test_record_to_file()
{
	"$RUN_IN_VM" sh -c 'perf record ls -d / && perf script -F comm' < /dev/null > output &&
		[ "$(head -n 1 output)" = / ] && grep -cw ls output && assert_recording perf.data ls
}

test_record_to_pipe()
{
	"$RUN_IN_VM" perf record ls | assert_recording - ls && [ ! -e perf.data ]
}

test_interrupt_on_terminal()
{
	"$RUN_IN_TERMINAL" running $'\003' -- "$RUN_IN_VM" perf record sh -c "$BUSY_LOOP"
	[ $? = 130 ] && assert_recording perf.data sh
}

# With stdout redirected, the host's terminal sends SIGINT to make and all its descendants.
test_interrupt_of_make()
{
	local recording=build/out/vm-interrupt.data

	rm -f $recording
	! CMD="perf record -o $recording sh -c ${BUSY_LOOP@Q}" \
		"$RUN_IN_TERMINAL" running $'\003' -- sh -c 'exec make -s vm > /dev/null' &&
		assert_recording $recording sh && rm $recording
}

test_interactive_shell()
{
	"$RUN_IN_TERMINAL" '# ' $'stty size\r' '33 99' resize \
		'# ' $'sh -c \'echo $((6 * 7)); exec sleep 1000\'\r' $'42\r\n' $'\003' \
		'# ' $'stty size; exit 7\r' '44 111' '' -- "$RUN_IN_VM"
	[ $? = 7 ]
}

test_terminal_input_in_pipeline()
{
	"$RUN_IN_TERMINAL" ready $'typed\r\004' -- \
		sh -c '"$0" sh -c "test -t 0 && echo ready >&2 && tr a-z A-Z" | cat > output' \
		"$RUN_IN_VM" && assert_equal_output TYPED cat output
}

test_binary_pipes()
{
	head -c 3M /dev/urandom > input &&
		"$RUN_IN_VM" cat < <(cat input) | cmp - input
}

test_redirected_files()
{
	echo input > input
	"$RUN_IN_VM" sh -c 'test -f /dev/stdin && cat; echo error >&2; echo last' < input > output 2>&1
	assert_equal_output $'input\nerror\nlast' tail -n 3 output
}

test_closed_pipe()
{
	"$RUN_IN_VM" yes | head -n 1
	[ "${PIPESTATUS[0]}" = 141 ]
}

test_closed_stdin() { [ "$(cd / && "$RUN_IN_VM" sh -c 'cat; pwd' <&-)" = / ]; }

test_arguments()
{
	assert_equal_output $'[a  b]\n[$HOME]\n[]\n[*]\n[\']' \
		"$RUN_IN_VM" printf '[%s]\n' 'a  b' '$HOME' '' '*' "'"
}

test_parent_is_read_only()
{
	echo kept > ../sibling &&
		"$RUN_IN_VM" sh -c 'echo changed > ../sibling; mkdir -p a/b && echo new > a/b/c' &&
		assert_equal_output $'kept\nnew' cat ../sibling a/b/c
}

has_exited() { ! grep -s '^State:.[^Z]' "/proc/$1/status" > /dev/null; }

test_qemu_exits_with_its_parent()
{
	local pid qemu_pid

	# Stop the agent, as in a hung guest. It would otherwise notice the closed port, and exit.
	TMPDIR=$PWD "$RUN_IN_VM" sh -c 'kill -STOP $PPID; echo running; sleep 1000' > output &
	pid=$!
	wait_until grep -s running output && qemu_pid=$(pgrep -P $pid) || return
	kill -KILL $pid
	TIMEOUT=10 wait_until has_exited "$qemu_pid" || ! kill "$qemu_pid"
}

plan 23
install_packages procps
python3 -m scripts.kbuild > /dev/null && python3 -m scripts.perf || exit
exec < /dev/null

check "perf record on a terminal leaves perf.data" in_new_directory test_record_on_terminal
check "perf record with stdout in a file leaves perf.data" in_new_directory test_record_to_file
check "perf record writes to stdout if that is a pipe" in_new_directory test_record_to_pipe
check "Ctrl-C leaves a complete recording" in_new_directory test_interrupt_on_terminal
check "Ctrl-C of a redirected make leaves a complete recording" test_interrupt_of_make
check "the shell has job control and the window's size" in_new_directory test_interactive_shell
check "a pipeline reads the terminal" in_new_directory test_terminal_input_in_pipeline
check "pipes carry binary input and output" in_new_directory test_binary_pipes
check "stdin can be a file, and 2>&1 keeps the order" in_new_directory test_redirected_files
check "a closed pipe stops the command" in_new_directory test_closed_pipe
check "a command runs in /, and with stdin closed" test_closed_stdin
check "run_in_vm.py passes its arguments verbatim" in_new_directory test_arguments
check "a write outside the working directory does not reach the host" \
	in_new_directory test_parent_is_read_only
check "QEMU exits if its parent is killed" in_new_directory test_qemu_exits_with_its_parent
check "a suite's guest cannot write the repository" \
	assert_fails_with 'Read-only file system' run_in_guest 'touch build/vm-isolated'

rm -f build/vm-output
output=$(echo piped | env -u DATA VALUE=$'a  $b\n\'c' PYTHONPATH=/my/modules HOME=/my/home \
	 make -s vm MEM='3 gb' NUMA=2 SMP=4 CMD='
	echo "stdin: $(cat)"
	echo "environment: ${VALUE@Q} $PYTHONPATH" ~
	echo "make: ${MAKEFLAGS-unset} ${MAKELEVEL-unset} ${DATA-unset}"
	echo "CPUs:" $(cat /sys/devices/system/node/node*/cpulist)
	echo "memory:" $(grep -h MemTotal /sys/devices/system/node/node*/meminfo)
	echo written > build/vm-output
	perl -MIO::Socket::INET -e '\''
		$server = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1") or die;
		$client = IO::Socket::INET->new("127.0.0.1:" . $server->sockport) or die;
		print $client "loopback: connected\n";
		print scalar readline $server->accept'\')
check "make vm succeeds" test $? = 0
check "stdin reaches the command" assert_output '^stdin: piped$' echo "$output"
check "the environment reaches the command" \
	grep -xF "environment: \$'a  \$b\\n\\'c' /my/modules /my/home" <<< "$output"
check "make's own variables do not" assert_output '^make: unset unset unset$' echo "$output"
check "make vm can write the repository" rm build/vm-output
check "loopback is up" assert_output '^loopback: connected$' echo "$output"
check "NUMA divides the CPUs" assert_output '^CPUs: 0-1 2-3$' echo "$output"
check "MEM is divided between the nodes" \
	assert_output '^memory:( Node [01] MemTotal: 1[45][0-9]{5} kB){2}$' echo "$output"
