// SPDX-License-Identifier: GPL-2.0
/*
 * Starting a program with the library in it, and waiting for it and its
 * descendants.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "command.h"

#define LIBRARY "libuverbs-trace.so"

struct launch {
	const struct request *request;
	struct referee referee;
	char program[PATH_MAX];
	int lines[LINES];
	uint64_t start;
	sigset_t signals, old_signals;
	pid_t child;
	int status;
};

/*
 * The output has this name until the program has started, so that a failure
 * costs no old file.
 */
static char draft[PATH_MAX + 8], destination[PATH_MAX];

static void drop_draft(void)
{
	if (draft[0])
		unlink(draft);
}

/* A copy that the program inherits. */
static int share(int fd)
{
	int copy = fcntl(fd, F_DUPFD, HIGH_FD);

	if (copy < 0)
		copy = fcntl(fd, F_DUPFD, STDERR_FILENO + 1);
	if (copy < 0)
		die(EXIT_BAD_INPUT,
		    "cannot open a descriptor: %s. Raise 'ulimit -n'.",
		    strerror(errno));
	return copy;
}

static void choose_program(struct launch *launch)
{
	const char *name = launch->request->program[0], *obstacle;

	if (!program_find(name, launch->program)) {
		if (strchr(name, '/') && !access(name, F_OK))
			die(EXIT_UNTRACEABLE,
			    "cannot run %s: it is not an executable file.",
			    name);
		die(EXIT_NOT_FOUND,
		    "cannot find the program '%s'. Check its name and PATH.",
		    name);
	}
	obstacle = program_obstacle(launch->program);
	if (obstacle)
		die(EXIT_UNTRACEABLE, "cannot trace %s: %s.", launch->program,
		    obstacle);
	if (getenv(SESSION_VARIABLE))
		die(EXIT_UNTRACEABLE,
		    "cannot trace %s within another uverbs-trace.", name);
}

static void append(const struct launch *launch, struct call *call)
{
	struct text record = {};

	if (call->head.kind == KIND_HOST) {
		const struct file_head head = { .magic = FORMAT_MAGIC,
						.version = FORMAT_VERSION };

		text_append(&record, &head, sizeof(head));
	}
	call->head.pid = launch->child;
	call->head.tid = launch->child;
	call->head.time = clock_ns(CLOCK_MONOTONIC) - launch->start;
	call_encode(call, &record);
	if (!write_all(launch->lines[LINE_FILE], record.data, record.length))
		die(EXIT_STOPPED,
		    "cannot write %s: %s. Make room, or choose another file.",
		    launch->request->file, strerror(errno));
	text_free(&record);
	call_free(call);
}

static void start_recording(const struct launch *launch)
{
	struct call *call = call_new(KIND_HOST);
	struct text text = {};
	struct utsname host;

	uname(&host);
	text_add(&text, "%s %s %s", host.sysname, host.release, host.machine);
	call_add_input(call, PART_NAME, text.data, text.length);
	call->head.arg[ARG_DATE] = clock_ns(CLOCK_REALTIME);
	append(launch, call);
	text_free(&text);
}

/* Returns false if it had too many threads, and was cut short. */
static bool end_recording(const struct launch *launch)
{
	int fd = launch->lines[LINE_FILE];
	struct reader *reader = reader_new(fd);
	struct call *call = call_new(KIND_END);
	struct streams streams = {};
	bool mended = !fcntl(fd, F_SETFL, 0) && reader_mend(reader);

	reader_free(reader);
	/* The walk is that of a replay. It fails anyway, for lack of an end. */
	reader = reader_new(fd);
	reader->checked = true;
	streams_list(reader, &streams);
	if (!mended || fcntl(fd, F_SETFL, O_APPEND) ||
	    (streams.excess && ftruncate(fd, (off_t)streams.excess)))
		die(EXIT_STOPPED, "cannot finish %s: %s.",
		    launch->request->file, strerror(errno));
	reader_free(reader);
	streams_free(&streams);
	call->head.result = launch->status;
	append(launch, call);
	return !streams.excess;
}

static int open_output(const struct launch *launch)
{
	const char *file = launch->request->file;
	struct stat status, program;
	bool exists = !stat(file, &status);
	int fd;

	if (exists && !stat(launch->program, &program) &&
	    program.st_dev == status.st_dev && program.st_ino == status.st_ino)
		die(EXIT_BAD_INPUT,
		    "%s is the program itself. Give -o another name.", file);
	if (launch->request->mode == MODE_RUN && exists &&
	    (!S_ISREG(status.st_mode) || !strncmp(file, "/dev/std", 8) ||
	     !strncmp(file, "/dev/fd/", 8))) {
		fd = open(file, O_WRONLY | O_APPEND | O_CLOEXEC);
	} else if (exists && !S_ISREG(status.st_mode)) {
		die(EXIT_BAD_INPUT,
		    "%s is not a regular file, which a recording must be.",
		    file);
	} else {
		if (!realpath(file, destination))
			snprintf(destination, sizeof(destination), "%s", file);
		snprintf(draft, sizeof(draft), "%s.XXXXXX", destination);
		fd = mkostemp(draft, O_APPEND | O_CLOEXEC);
		if (fd >= 0)
			atexit(drop_draft);
	}
	if (fd < 0)
		die(EXIT_BAD_INPUT, "cannot write %s: %s. Choose another file.",
		    file, strerror(errno));
	return fd;
}

static void open_lines(struct launch *launch)
{
	const struct request *request = launch->request;
	int state, messages, file;

	/* With standard error closed, what would go there is thrown away. */
	messages = fcntl(STDERR_FILENO, F_GETFD) < 0 ?
			   open("/dev/null", O_WRONLY | O_CLOEXEC) :
			   STDERR_FILENO;
	state = memfd_create("uverbs-trace", MFD_CLOEXEC);
	if (state < 0 || ftruncate(state, sizeof(struct state)))
		die(EXIT_STOPPED, "cannot make a file in memory: %s.",
		    strerror(errno));
	if (request->mode == MODE_REPLAY) {
		referee_start(&launch->referee, request, state);
		file = launch->referee.reader->fd;
	} else {
		file = request->file ? open_output(launch) : messages;
	}
	launch->lines[LINE_FILE] = share(file);
	launch->lines[LINE_MESSAGES] = share(messages);
	launch->lines[LINE_STATE] = share(state);
}

static void find_library(struct text *name)
{
	static const char *const places[] = { "", "/../lib/uverbs-trace",
					      "/../lib64/uverbs-trace" };
	char self[PATH_MAX], path[PATH_MAX];

	if (!realpath("/proc/self/exe", self))
		die(EXIT_UNTRACEABLE,
		    "cannot read /proc/self/exe: %s. Mount /proc.",
		    strerror(errno));
	*strrchr(self, '/') = 0;
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		name->length = 0;
		text_add(name, "%s%s/" LIBRARY, self, places[i]);
		if (!realpath(name->data, path) || access(path, R_OK))
			continue;
		name->length = 0;
		/* LD_PRELOAD has no way to quote these. */
		if (strpbrk(path, " :$"))
			text_add(name, "/proc/%d/fd/%d", getpid(),
				 open(path, O_RDONLY | O_CLOEXEC));
		else
			text_add(name, "%s", path);
		return;
	}
	die(EXIT_UNTRACEABLE,
	    "cannot find " LIBRARY ". Put it in %s, beside the command.", self);
}

static void prepend_variable(const char *name, struct text *value)
{
	const char *old = getenv(name);

	if (old && *old)
		text_add(value, ":%s", old);
	setenv(name, value->data, 1);
	value->length = 0;
}

static void set_environment(const struct launch *launch)
{
	struct text value = {};

	find_library(&value);
	prepend_variable("LD_PRELOAD", &value);
	/* A program that is built with ASan would refuse to come second. */
	text_add(&value, "verify_asan_link_order=0");
	prepend_variable("ASAN_OPTIONS", &value);

	text_add(&value, "%d %u %d %" PRIu64, launch->request->mode,
		 launch->request->options, getpid(), launch->start);
	for (int line = 0; line < LINES; line++) {
		struct stat status = {};

		fstat(launch->lines[line], &status);
		text_add(&value, " %d %lu %lu", launch->lines[line],
			 status.st_dev, status.st_ino);
	}
	setenv(SESSION_VARIABLE, value.data, 1);
	text_free(&value);
}

static void start_program(struct launch *launch)
{
	static const int awaited[] = { SIGCHLD, SIGHUP,	 SIGINT,  SIGQUIT,
				       SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE };
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
	int ends[2], error;

	for (size_t i = 0; i < ARRAY_SIZE(awaited); i++)
		sigaddset(&launch->signals, awaited[i]);
	sigprocmask(SIG_BLOCK, &launch->signals, &launch->old_signals);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	launch->child = pipe2(ends, O_CLOEXEC) ? -1 : fork();
	if (launch->child < 0)
		die(EXIT_UNTRACEABLE, "cannot start a process: %s.",
		    strerror(errno));
	if (!launch->child) {
		signal(SIGCHLD, inherited);
		sigprocmask(SIG_SETMASK, &launch->old_signals, NULL);
		execvp(launch->program, launch->request->program);
		write_all(ends[1], &errno, sizeof(errno));
		_exit(EXIT_UNTRACEABLE);
	}
	close(ends[1]);
	if (read(ends[0], &error, sizeof(error)) == sizeof(error))
		die(EXIT_UNTRACEABLE, "cannot run %s: %s.", launch->program,
		    strerror(error));
	close(ends[0]);
	if (draft[0] && rename(draft, destination))
		say("cannot rename %s: %s. The output stays under that name.",
		    draft, strerror(errno));
	draft[0] = 0;
}

/*
 * Once the program itself has ended, a signal ends the wait for what it left
 * running.
 */
static void await_program(struct launch *launch)
{
	const struct timespec tick = { .tv_nsec = TICK_NS };
	bool replay = launch->request->mode == MODE_REPLAY, running = true,
	     stopped = false;

	for (;;) {
		int status, number;
		siginfo_t info;
		pid_t pid;

		while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
			if (pid == launch->child) {
				launch->status = status;
				running = false;
			}
		}
		if (pid < 0 || (stopped && !running))
			return;
		number = sigtimedwait(&launch->signals, &info,
				      replay ? &tick : NULL);
		if (number < 0 && replay && referee_tick(&launch->referee)) {
			stopped = true;
			number = SIGKILL;
		} else if (number < 0 || number == SIGCHLD ||
			   number == SIGPIPE) {
			continue;
		}
		if (!running)
			return;
		/* The terminal has sent its interrupt to the program too. */
		if (stopped || info.si_code != SI_KERNEL || number == SIGHUP)
			kill(launch->child, number);
	}
}

static int conclude(struct launch *launch)
{
	const struct request *request = launch->request;
	struct state state = {};

	if (pread(launch->lines[LINE_STATE], &state, sizeof(state), 0) < 0 ||
	    state.lost)
		die(EXIT_STOPPED, "the output lacks some calls; see above.");
	if (request->mode == MODE_RECORD && !end_recording(launch))
		die(EXIT_STOPPED,
		    "over %d threads made calls, so %s ends early. %s",
		    MAX_STREAMS, request->file,
		    "Record a shorter run, or reuse threads.");
	if (WIFSIGNALED(launch->status) && !state.stopped)
		say("%s was ended by a signal: %s.", request->program[0],
		    strsignal(WTERMSIG(launch->status)));
	if (!state.attached && WIFEXITED(launch->status))
		die(EXIT_UNTRACEABLE,
		    "%s did not load " LIBRARY ", so nothing was traced. %s",
		    launch->program,
		    "It must start, use our C library, and heed LD_PRELOAD.");
	/*
	 * Why a program that crashed made no more calls is plain, and its
	 * status says more.
	 */
	if (request->mode == MODE_REPLAY &&
	    (state.stopped || WIFEXITED(launch->status)) &&
	    !referee_finish(&launch->referee))
		return EXIT_STOPPED;
	return WIFSIGNALED(launch->status) ? 128 + WTERMSIG(launch->status) :
					     WEXITSTATUS(launch->status);
}

int launch(const struct request *request)
{
	static struct launch launch;

	launch.request = request;
	launch.start = clock_ns(CLOCK_MONOTONIC);
	choose_program(&launch);
	open_lines(&launch);
	set_environment(&launch);
	if (request->mode == MODE_RECORD)
		start_recording(&launch);
	if (request->mode == MODE_REPLAY)
		confine();
	start_program(&launch);
	await_program(&launch);
	return conclude(&launch);
}
