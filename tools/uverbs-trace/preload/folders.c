// SPDX-License-Identifier: GPL-2.0
/*
 * Listings of watched folders. In a replay the stream is a real one, whose
 * entries are ours.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "preload.h"

/* Each entry is its type, its name and a zero byte. */
struct listing {
	struct text entries;
	size_t at;
	struct dirent entry;
};

static struct listing *listing_of(DIR *stream)
{
	const struct channel *channel = session.mode == MODE_REPLAY ?
						channel_peek(dirfd(stream)) :
						NULL;

	return channel ? channel->listing : NULL;
}

static void record_listing(struct call *call, DIR *stream)
{
	const struct dirent *entry;
	struct text entries = {};
	int error = errno;

	while ((entry = REAL(readdir)(stream))) {
		text_append(&entries, &entry->d_type, 1);
		text_append(&entries, entry->d_name, strlen(entry->d_name) + 1);
	}
	REAL(rewinddir)(stream);
	session_answer(call, 0);
	call_add_output(call, PART_DATA, entries.data, entries.length);
	text_free(&entries);
	errno = error;
	session_end(call);
}

static DIR *hook_fdopendir(int fd)
{
	DIR *stream = REAL(fdopendir)(fd);
	struct channel *channel = stream ? channel_of(fd) : NULL;
	const struct part *data;
	struct call *call;

	if (!channel || !channel->path)
		return stream;
	call = file_call(FILE_LIST, channel->path, 0);
	if (session.mode != MODE_REPLAY) {
		record_listing(call, stream);
		return stream;
	}
	data = call_find(player_look_up(call), PART_DATA);
	channel->listing = heap_zeros(sizeof(struct listing));
	text_append(&channel->listing->entries, data->after,
		    data->head.after_size);
	player_end(call, 0, 0);
	return stream;
}
HOOK(hook_fdopendir, fdopendir);

static DIR *hook_opendir(const char *path)
{
	char whole[PATH_MAX];
	DIR *stream;
	int fd;

	if (!path_watched(AT_FDCWD, path, whole))
		return REAL(opendir)(path);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NONBLOCK);
	stream = fd < 0 ? NULL : hook_fdopendir(fd);
	if (fd >= 0 && !stream)
		close(fd);
	return stream;
}
HOOK(hook_opendir, opendir);

static struct dirent *hook_readdir(DIR *stream)
{
	struct listing *listing = listing_of(stream);
	const char *name;
	size_t size;

	if (!listing)
		return REAL(readdir)(stream);
	if (listing->at + 1 >= listing->entries.length)
		return NULL;
	name = listing->entries.data + listing->at + 1;
	size = strlen(name);
	listing->at += size + 2;
	listing->entry = (struct dirent){
		.d_ino = listing->at,
		.d_reclen = sizeof(listing->entry),
		.d_type = name[-1],
	};
	memcpy(listing->entry.d_name, name,
	       min64(size, sizeof(listing->entry.d_name) - 1));
	return &listing->entry;
}
HOOK(hook_readdir, readdir);
HOOK(hook_readdir, readdir64);

static void hook_rewinddir(DIR *stream)
{
	struct listing *listing = listing_of(stream);

	if (listing)
		listing->at = 0;
	REAL(rewinddir)(stream);
}
HOOK(hook_rewinddir, rewinddir);

static int hook_closedir(DIR *stream)
{
	struct listing *listing = stream ? listing_of(stream) : NULL;

	if (listing) {
		text_free(&listing->entries);
		heap_free(listing);
		channel_forget(dirfd(stream));
	}
	return REAL(closedir)(stream);
}
HOOK(hook_closedir, closedir);

static int hook_scandir(const char *path, struct dirent ***list,
			int (*wanted)(const struct dirent *),
			int (*order)(const struct dirent **,
				     const struct dirent **))
{
	const struct dirent *entry;
	char whole[PATH_MAX];
	struct dirent *copy;
	DIR *stream;
	int count = 0;

	if (!path_watched(AT_FDCWD, path, whole))
		return REAL(scandir)(path, list, wanted, order);
	stream = hook_opendir(path);
	if (!stream)
		return -1;
	*list = NULL;
	while ((entry = hook_readdir(stream))) {
		if (wanted && !wanted(entry))
			continue;
		/* These are the program's to free. */
		*list = reallocarray(*list, count + 1UL, sizeof(**list));
		copy = malloc(entry->d_reclen);
		if (!*list || !copy)
			out_of_memory();
		(*list)[count++] = memcpy(copy, entry, entry->d_reclen);
	}
	hook_closedir(stream);
	if (order && count)
		qsort(*list, count, sizeof(**list), (comparison_fn_t)order);
	return count;
}
HOOK(hook_scandir, scandir);
HOOK(hook_scandir, scandir64);
