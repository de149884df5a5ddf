// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: agent PORT STDIN STDOUT STDERR PROGRAM [ARGUMENT...]
 *
 * Run PROGRAM in a new session, and relay its streams over the virtio port PORT.
 * scripts/relay.py is the host's side, and describes the messages. A stream is
 * "terminal", "pipe", "stdout" (a duplicate of that), or the path of a file.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

constexpr int HEARTBEAT_INTERVAL_MS = 5000;
/* With the header, the most that a virtio port accepts in one write() */
constexpr size_t MAX_PAYLOAD_SIZE = 32764;

enum message_type : uint8_t { DATA, ACK, CLOSE, HEARTBEAT, START, RESIZE, INTERRUPT, EXIT };
enum channel_index { STDIN, STDOUT, STDERR, TERMINAL, CHANNEL_COUNT };

struct header {
	enum message_type type;
	uint8_t argument;
	uint16_t size;
};

struct message {
	struct header header;
	char payload[MAX_PAYLOAD_SIZE];
};

/* The host sends the next DATA only after the ACK for @input, so the port is never blocked. */
struct channel {
	int fd;
	char input[MAX_PAYLOAD_SIZE];
	size_t input_offset, input_size;
};

static struct channel channels[CHANNEL_COUNT];
static int port_fd;
static pid_t command_pid;

static int check_result(int result, const char *operation)
{
	if (result < 0)
		err(1, "%s", operation);
	return result;
}

static void write_port(const void *bytes, size_t size)
{
	for (size_t offset = 0; offset < size; )
		offset += check_result(write(port_fd, bytes + offset, size - offset), "write");
}

static void read_port(void *bytes, size_t size)
{
	for (size_t offset = 0, count; offset < size; offset += count) {
		count = check_result(read(port_fd, bytes + offset, size - offset), "read");
		if (!count)
			errx(1, "the host closed the port");
	}
}

static void send_header(enum message_type type, int argument)
{
	write_port(&(struct header){ type, argument }, sizeof(struct header));
}

static void receive_message(struct message *message)
{
	read_port(&message->header, sizeof(message->header));
	read_port(message->payload, message->header.size);
}

static void close_channel(struct channel *channel)
{
	close(channel->fd);
	channel->fd = -1;
}

/* Send one read() of the command's output to the host. Return false if there was none. */
static bool forward_output(enum channel_index index)
{
	static struct message message;
	ssize_t size = read(channels[index].fd, message.payload, sizeof(message.payload));

	if (!size)
		close_channel(&channels[index]);
	if (size <= 0)
		return false;
	message.header = (struct header){ DATA, index, size };
	write_port(&message, sizeof(message.header) + size);
	return true;
}

static void forward_input(enum channel_index index)
{
	struct channel *channel = &channels[index];
	ssize_t size = write(channel->fd, channel->input + channel->input_offset,
			     channel->input_size - channel->input_offset);

	if (size < 0) {
		/* The command has closed its input. Without an ACK, the host stops reading. */
		if (errno != EAGAIN)
			close_channel(channel);
		return;
	}
	channel->input_offset += size;
	if (channel->input_offset == channel->input_size)
		send_header(ACK, index);
}

static void handle_message(void)
{
	static struct message message;
	int terminal_fd = channels[TERMINAL].fd;
	struct channel *channel;
	pid_t group;

	receive_message(&message);
	channel = &channels[message.header.argument];
	switch (message.header.type) {
	case DATA:
		memcpy(channel->input, message.payload, message.header.size);
		channel->input_offset = 0;
		channel->input_size = message.header.size;
		break;
	case CLOSE:
		close_channel(channel);
		break;
	case RESIZE:
		check_result(ioctl(terminal_fd, TIOCSWINSZ, message.payload), "TIOCSWINSZ");
		break;
	case INTERRUPT:
		/* A shell with job control changes the foreground process group. */
		group = tcgetpgrp(terminal_fd);
		killpg(group > 0 ? group : command_pid, SIGINT);
		break;
	default:
		errx(1, "unexpected message type %d", message.header.type);
	}
}

/* Create the pseudoterminal that the START message @start describes. */
static void open_terminal(const struct message *start)
{
	int fd = check_result(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK), "ptmx");
	struct termios attributes;

	check_result(unlockpt(fd), "unlockpt");
	/* Keep the slave open: the master reports POLLHUP while it is not. */
	check_result(open(ptsname(fd), O_RDWR | O_NOCTTY | O_CLOEXEC), "pts");
	check_result(ioctl(fd, TIOCSWINSZ, start->payload), "TIOCSWINSZ");
	check_result(tcgetattr(fd, &attributes), "tcgetattr");
	attributes.c_iflag |= IUTF8;
	if (!start->header.argument) {
		/* The host's terminal is not raw, so it echoes and translates newlines itself. */
		attributes.c_lflag &= ~ECHO;
		attributes.c_oflag &= ~OPOST;
	}
	check_result(tcsetattr(fd, TCSANOW, &attributes), "tcsetattr");
	channels[TERMINAL].fd = fd;
}

/* Return the command's end of a new pipe for the stream @index. */
static int open_pipe(enum channel_index index)
{
	int fds[2];

	check_result(pipe2(fds, O_CLOEXEC), "pipe");
	channels[index].fd = fds[index == STDIN];
	check_result(fcntl(channels[index].fd, F_SETFL, O_NONBLOCK), "fcntl");
	return fds[index != STDIN];
}

static void spawn_command(char **streams, char **arguments, const struct message *start)
{
	int pipe_fds[] = { -1, -1, -1 };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	posix_spawn_file_actions_init(&actions);
	for (int index = STDIN; index <= STDERR; index++) {
		if (!strcmp(streams[index], "terminal")) {
			if (channels[TERMINAL].fd < 0)
				open_terminal(start);
			/* The session leader's open() makes it the controlling terminal. */
			posix_spawn_file_actions_addopen(&actions, index,
							 ptsname(channels[TERMINAL].fd), O_RDWR, 0);
		} else if (!strcmp(streams[index], "pipe")) {
			pipe_fds[index] = open_pipe(index);
			posix_spawn_file_actions_adddup2(&actions, pipe_fds[index], index);
		} else if (!strcmp(streams[index], "stdout")) {
			posix_spawn_file_actions_adddup2(&actions, STDOUT, index);
		} else {
			int flags = index == STDIN ? O_RDONLY : O_WRONLY | O_APPEND;

			posix_spawn_file_actions_addopen(&actions, index, streams[index], flags, 0);
		}
	}
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	errno = posix_spawnp(&command_pid, arguments[0], &actions, &attributes, arguments, environ);
	if (errno)
		err(1, "%s", arguments[0]);
	for (int index = STDIN; index <= STDERR; index++)
		close(pipe_fds[index]);
}

static void relay_until_exit(void)
{
	enum { PORT = CHANNEL_COUNT, COMMAND, POLL_COUNT };
	int pidfd = check_result(syscall(SYS_pidfd_open, command_pid, 0), "pidfd_open");
	struct pollfd fds[POLL_COUNT] = {
		[PORT] = { port_fd, POLLIN },
		[COMMAND] = { pidfd, POLLIN },
	};

	while (!fds[COMMAND].revents) {
		for (int index = 0; index < CHANNEL_COUNT; index++) {
			const struct channel *channel = &channels[index];
			short events = (index == STDIN ? 0 : POLLIN) |
				       (channel->input_offset < channel->input_size ? POLLOUT : 0);

			fds[index] = (struct pollfd){ events ? channel->fd : -1, events };
		}
		if (!check_result(poll(fds, POLL_COUNT, HEARTBEAT_INTERVAL_MS), "poll"))
			send_header(HEARTBEAT, 0);
		for (int index = 0; index < CHANNEL_COUNT; index++) {
			if (fds[index].revents & (POLLIN | POLLHUP))
				forward_output(index);
			if (fds[index].revents & (POLLOUT | POLLERR))
				forward_input(index);
		}
		if (fds[PORT].revents)
			handle_message();
	}
}

int main(int argc, char **argv)
{
	static struct message start;
	int status;

	if (argc < 6)
		errx(2, "usage: agent PORT STDIN STDOUT STDERR PROGRAM [ARGUMENT...]");
	for (int index = 0; index < CHANNEL_COUNT; index++)
		channels[index].fd = -1;
	port_fd = check_result(open(argv[1], O_RDWR | O_CLOEXEC), argv[1]);
	send_header(HEARTBEAT, 0);
	receive_message(&start);
	spawn_command(argv + 2, argv + 5, &start);
	signal(SIGPIPE, SIG_IGN);
	relay_until_exit();
	check_result(waitpid(command_pid, &status, 0), "waitpid");

	/* Kill the command's background processes, which could write output forever. */
	kill(-1, SIGKILL);
	for (int index = STDOUT; index < CHANNEL_COUNT; index++)
		while (forward_output(index))
			;
	sync();
	send_header(EXIT, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
	/* The host stops QEMU. An exit would end init, which is a kernel panic. */
	pause();
}
