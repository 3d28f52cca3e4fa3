// SPDX-License-Identifier: GPL-2.0
/* Setting the library to work in a new program, and in each new thread. */
#include <errno.h>
#include <pthread.h>

#include "preload.h"

struct newborn {
	void *(*function)(void *argument);
	void *argument;
	uint32_t name;
};

static void start(void)
{
	int error = errno;

	if (!session_start())
		return;
	if (session.mode == MODE_REPLAY)
		player_start();
	channel_adopt_all();
	errno = error;
}

/* Another library's constructor may make a call before ours has run. */
enum mode session_mode(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start);
	return session.mode;
}

static void __attribute__((constructor)) session_load(void)
{
	session_mode();
}

static void *thread_start(void *context)
{
	struct newborn newborn = *(struct newborn *)context;

	heap_free(context);
	session_name_thread(newborn.name);
	return newborn.function(newborn.argument);
}

static int hook_pthread_create(pthread_t *thread,
			       const pthread_attr_t *attributes,
			       void *(*function)(void *), void *argument)
{
	struct newborn *newborn = session_mode() ?
					  heap_resize(NULL, sizeof(*newborn)) :
					  NULL;
	int error;

	if (!newborn)
		return REAL(pthread_create)(thread, attributes, function,
					    argument);
	*newborn = (struct newborn){ function, argument, session_new_thread() };
	error = REAL(pthread_create)(thread, attributes, thread_start, newborn);
	if (error)
		heap_free(newborn);
	return error;
}
HOOK(hook_pthread_create, pthread_create);
