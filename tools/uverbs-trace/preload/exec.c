// SPDX-License-Identifier: GPL-2.0
/*
 * Following a program into the next, even if it clears the environment. All of
 * this may run after a vfork(), and so uses only the stack.
 */
#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "preload.h"

#define PRELOAD "LD_PRELOAD="

struct start {
	const char *name;
	bool search;
	char *const *arguments;

	bool spawn;
	pid_t *pid;
	const posix_spawn_file_actions_t *actions;
	const posix_spawnattr_t *attributes;
};

static typeof(execve) *next_execve, *next_execvpe;

static void __attribute__((constructor)) find_exec(void)
{
	next_execve = REAL(execve);
	next_execvpe = REAL(execvpe);
}

static int real_start(const struct start *start, char *const *environment)
{
	if (start->spawn)
		return (start->search ? REAL(posix_spawnp) :
					REAL(posix_spawn))(start->pid,
							   start->name,
							   start->actions,
							   start->attributes,
							   start->arguments,
							   environment);
	if (!next_execve)
		return (start->search ? REAL(execvpe) :
					REAL(execve))(start->name,
						      start->arguments,
						      environment);
	return (start->search ? next_execvpe : next_execve)(start->name,
							    start->arguments,
							    environment);
}

static void warn(const struct start *start)
{
	char path[PATH_MAX];
	const char *obstacle = NULL;

	if (!start->search && !access(start->name, X_OK))
		obstacle = program_obstacle(start->name);
	else if (start->search && program_find(start->name, path))
		obstacle = program_obstacle(path);
	if (obstacle)
		session_say("not tracing ", start->name, ": ", obstacle, ".",
			    NULL);
}

static int follow(const struct start *start, char *const *environment)
{
	const char *others = "";
	size_t count = 0, kept = 0, size;
	char **whole;

	if (!session_mode() || !session.library)
		return real_start(start, environment);
	warn(start);
	while (environment && environment[count])
		count++;
	whole = alloca((count + 3) * sizeof(*whole));
	for (size_t i = 0; i < count; i++) {
		if (!strncmp(environment[i], PRELOAD, strlen(PRELOAD)))
			others = environment[i] + strlen(PRELOAD);
		else if (strncmp(environment[i], session.entry,
				 sizeof(SESSION_VARIABLE)) != 0)
			whole[kept++] = environment[i];
	}
	size = sizeof(PRELOAD ":") + strlen(session.library) + strlen(others);
	whole[kept] = alloca(size);
	if (strstr(others, session.library))
		snprintf(whole[kept], size, PRELOAD "%s", others);
	else
		snprintf(whole[kept], size, PRELOAD "%s%s%s", session.library,
			 *others ? ":" : "", others);
	whole[kept + 1] = session.entry;
	whole[kept + 2] = NULL;
	return real_start(start, whole);
}

static int hook_execve(const char *path, char *const *arguments,
		       char *const *environment)
{
	return follow(&(struct start){ path, false, .arguments = arguments },
		      environment);
}
HOOK(hook_execve, execve);

static int hook_execvpe(const char *name, char *const *arguments,
			char *const *environment)
{
	return follow(&(struct start){ name, true, .arguments = arguments },
		      environment);
}
HOOK(hook_execvpe, execvpe);

static int hook_execv(const char *path, char *const *arguments)
{
	return hook_execve(path, arguments, environ);
}
HOOK(hook_execv, execv);

static int hook_execvp(const char *name, char *const *arguments)
{
	return hook_execvpe(name, arguments, environ);
}
HOOK(hook_execvp, execvp);

static int follow_list(const char *name, bool search, bool has_environment,
		       const char *first, va_list rest)
{
	struct start start = { .name = name, .search = search };
	const char **arguments;
	size_t count = 1;
	va_list copy;

	va_copy(copy, rest);
	for (const char *word = first; word; word = va_arg(copy, const char *))
		count++;
	va_end(copy);
	arguments = alloca(count * sizeof(*arguments));
	for (size_t i = 0; i < count; i++)
		arguments[i] = i ? va_arg(rest, const char *) : first;
	start.arguments = (char *const *)arguments;
	return follow(&start,
		      has_environment ? va_arg(rest, char *const *) : environ);
}

#define HOOK_LIST(function, search, has_environment)                         \
	static int hook_##function(const char *name, const char *first, ...) \
	{                                                                    \
		va_list rest;                                                \
		int result;                                                  \
									     \
		va_start(rest, first);                                       \
		result = follow_list(name, search, has_environment, first,   \
				     rest);                                  \
		va_end(rest);                                                \
		return result;                                               \
	}                                                                    \
	HOOK(hook_##function, function)

HOOK_LIST(execl, false, false);
HOOK_LIST(execlp, true, false);
HOOK_LIST(execle, false, true);

static int hook_posix_spawn(pid_t *pid, const char *path,
			    const posix_spawn_file_actions_t *actions,
			    const posix_spawnattr_t *attributes,
			    char *const *arguments, char *const *environment)
{
	return follow(&(struct start){ path, false, arguments, true, pid,
				       actions, attributes },
		      environment);
}
HOOK(hook_posix_spawn, posix_spawn);

static int hook_posix_spawnp(pid_t *pid, const char *name,
			     const posix_spawn_file_actions_t *actions,
			     const posix_spawnattr_t *attributes,
			     char *const *arguments, char *const *environment)
{
	return follow(&(struct start){ name, true, arguments, true, pid,
				       actions, attributes },
		      environment);
}
HOOK(hook_posix_spawnp, posix_spawnp);
