// SPDX-License-Identifier: GPL-2.0
/*
 * The link to the launcher, the names of threads, and the way out for each
 * call.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "preload.h"
#include "print.h"
#include "redact.h"

#define MAX_ARGUMENTS 65536

/*
 * A thread's name comes from its parent's and its place among the siblings, so
 * every run agrees.
 */
enum birth {
	BORN_THREAD,
	BORN_PROCESS,
	BORN_CHANNEL,
	BORN_UNSEEN,
	BORN_SOCKET,
	BIRTHS
};

struct session session;

static struct {
	int fd;
	uint64_t device, inode;
} lines[LINES];

static __thread uint32_t thread_name, births[BIRTHS];
static bool introduced, lost;

void *hook_next(void **cache, const char *name)
{
	void *next = __atomic_load_n(cache, __ATOMIC_RELAXED);

	if (!next) {
		next = dlsym(RTLD_NEXT, name);
		__atomic_store_n(cache, next, __ATOMIC_RELAXED);
	}
	return next;
}

static uint32_t child_name(uint32_t parent, enum birth birth, uint32_t number)
{
	return (uint32_t)(hash_pair((uint64_t)birth << 32 | parent, number) >>
			  32) |
	       1;
}

uint32_t session_thread(void)
{
	static uint32_t unseen;

	if (!thread_name && syscall(SYS_gettid) == session.pid)
		thread_name = session.process;
	else if (!thread_name)
		thread_name = child_name(session.process, BORN_UNSEEN,
					 __atomic_add_fetch(&unseen, 1,
							    __ATOMIC_RELAXED));
	return thread_name;
}

uint32_t session_new_thread(void)
{
	return child_name(session_thread(), BORN_THREAD, ++births[BORN_THREAD]);
}

void session_name_thread(uint32_t name)
{
	thread_name = name;
}

uint32_t session_new_channel(bool is_socket)
{
	enum birth birth = is_socket ? BORN_SOCKET : BORN_CHANNEL;

	return child_name(session_thread(), birth, ++births[birth]);
}

static void before_fork(void)
{
	session_thread();
	births[BORN_PROCESS]++;
}

static void after_fork(void)
{
	thread_name = child_name(thread_name, BORN_PROCESS,
				 births[BORN_PROCESS]);
	session.process = thread_name;
	session.pid = getpid();
	introduced = false;
}

/* False if no launcher is above this program. */
bool session_start(void)
{
	char *word = getenv(SESSION_VARIABLE);
	enum mode mode;
	Dl_info self;

	if (!word)
		return false;
	snprintf(session.entry, sizeof(session.entry), SESSION_VARIABLE "=%s",
		 word);
	if (dladdr(&session, &self))
		session.library = self.dli_fname;
	mode = strtoul(word, &word, 10);
	session.options = strtoul(word, &word, 10);
	session.launcher = (int)strtol(word, &word, 10);
	session.start = strtoull(word, &word, 10);
	for (int line = 0; line < LINES; line++) {
		lines[line].fd = (int)strtol(word, &word, 10);
		lines[line].device = strtoull(word, &word, 10);
		lines[line].inode = strtoull(word, &word, 10);
	}
	session.pid = getpid();
	session.image = hash_pair(session.pid, clock_ns(CLOCK_MONOTONIC)) | 1;
	session.process = 1;
	session.mode = mode <= MODE_REPLAY ? mode : MODE_OFF;
	pthread_atfork(before_fork, NULL, after_fork);
	session_mark(offsetof(struct state, attached));
	return true;
}

/*
 * The child of a vfork() has descriptors of its own, but its parent's memory.
 */
bool session_owns_memory(void)
{
	return getpid() == session.pid;
}

static bool is_line(int fd, enum line line)
{
	struct stat status;

	return !syscall(SYS_fstat, fd, &status) &&
	       status.st_dev == lines[line].device &&
	       status.st_ino == lines[line].inode;
}

/*
 * The program may close any descriptor or put another in its place, so each use
 * looks first.
 */
int session_line(enum line line)
{
	static int reopened[LINES] = { -1, -1, -1 };
	int flags = line == LINE_STATE ? O_RDWR : O_WRONLY | O_APPEND, fd, high;
	char path[64];

	if (reopened[line] >= 0 && is_line(reopened[line], line))
		return reopened[line];
	if (is_line(lines[line].fd, line))
		return lines[line].fd;
	if (line == LINE_FILE && session.mode == MODE_REPLAY)
		flags = O_RDONLY;
	snprintf(path, sizeof(path), "/proc/%d/fd/%d", session.launcher,
		 lines[line].fd);
	fd = (int)syscall(SYS_openat, AT_FDCWD, path,
			  flags | O_CLOEXEC | O_NOCTTY);
	high = (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, HIGH_FD);
	if (high >= 0) {
		syscall(SYS_close, fd);
		fd = high;
	}
	if (!is_line(fd, line)) {
		syscall(SYS_close, fd);
		return is_line(STDERR_FILENO, line) || line == LINE_MESSAGES ?
			       STDERR_FILENO :
			       -1;
	}
	if (session_owns_memory())
		reopened[line] = fd;
	return fd;
}

/* Raise the flag at this offset of struct state. */
void session_mark(size_t flag)
{
	syscall(SYS_pwrite64, session_line(LINE_STATE), "\1", 1, flag);
}

/* If it cannot be read, it counts as raised. */
bool session_is_marked(size_t flag)
{
	uint8_t value = true;

	syscall(SYS_pread64, session_line(LINE_STATE), &value, 1, flag);
	return value;
}

/* One line from some pieces, with no allocation. */
void session_say(const char *first, ...)
{
	struct iovec pieces[16] = { { "uverbs-trace: ",
				      strlen("uverbs-trace: ") } };
	size_t count = 1;
	va_list rest;

	va_start(rest, first);
	for (; first && count < ARRAY_SIZE(pieces) - 1;
	     first = va_arg(rest, const char *))
		pieces[count++] = (struct iovec){ (void *)first,
						  strlen(first) };
	va_end(rest);
	pieces[count++] = (struct iovec){ "\n", 1 };
	syscall(SYS_writev, session_line(LINE_MESSAGES), pieces, count);
}

void session_arguments(struct text *arguments)
{
	long fd = syscall(SYS_openat, AT_FDCWD, "/proc/self/cmdline",
			  O_RDONLY | O_CLOEXEC),
	     size;
	char piece[1024];

	while (arguments->length < MAX_ARGUMENTS &&
	       (size = syscall(SYS_read, fd, piece, sizeof(piece))) > 0)
		text_append(arguments, piece, size);
	syscall(SYS_close, fd);
}

/* Just before the real call. */
void session_begin(struct call *call)
{
	struct call_head *head = &call->head;

	head->image = session.image;
	head->process = session.process;
	head->thread = session_thread();
	head->pid = session.pid;
	head->tid = syscall(SYS_gettid);
	head->time = clock_ns(CLOCK_MONOTONIC) - session.start;
}

/* Just after it, while errno is still the kernel's. */
void session_answer(struct call *call, long result)
{
	call->head.error = result == -1 ? errno : 0;
	call->head.result = result;
	call->head.duration = clock_ns(CLOCK_MONOTONIC) - session.start -
			      call->head.time;
}

static void render(struct text *out, const struct call *call)
{
	if (session.mode == MODE_RECORD)
		call_encode(call, out);
	else if (kind_is_verbs(call->head.kind) || session.options & OPTION_ALL)
		(session.options & OPTION_JSON ? print_json : print_text)(out,
									  call);
}

static void introduce(struct text *out, uint64_t time)
{
	struct call *call = call_new(KIND_PROCESS);
	struct text arguments = {};

	session_arguments(&arguments);
	call_add_input(call, PART_NAME, arguments.data, arguments.length);
	session_begin(call);
	call->head.time = time;
	render(out, call);
	text_free(&arguments);
	call_free(call);
}

/*
 * Send a call out and free it, and give the program its result. One write() in
 * append mode keeps threads and processes apart with no lock, and leaves
 * nothing for a crash to lose.
 */
long session_end(struct call *call)
{
	long result = call->head.result;
	int error = call->head.error ? call->head.error : errno;
	struct text out = {};

	if (!__atomic_exchange_n(&introduced, true, __ATOMIC_RELAXED))
		introduce(&out, call->head.time);
	call_trim(call);
	if (session_blanks())
		call_blank(call);
	render(&out, call);
	if (out.length && !lost &&
	    !write_all(session_line(LINE_FILE), out.data, out.length)) {
		lost = true;
		session_say("cannot write the calls of ",
			    program_invocation_short_name, ": ",
			    strerror(errno), ". It goes on untraced.", NULL);
		session_mark(offsetof(struct state, lost));
	}
	text_free(&out);
	call_free(call);
	errno = error;
	return result;
}
