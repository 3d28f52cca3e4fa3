/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The library within the traced program. Its hooks pass on whatever is not
 * about RDMA.
 */
#ifndef PRELOAD_H
#define PRELOAD_H

#include <dirent.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "shared.h"

/*
 * Offer a hook under a name of the C library. With 64 bits, open64() and its
 * like are plain aliases.
 */
#define HOOK(hook, name)                                 \
	extern typeof(hook) hooked_##name __asm__(#name) \
		__attribute__((alias(#hook), visibility("default")))

/* The function that a hook stands before. */
#define REAL(name)                                        \
	({                                                \
		static void *cache;                       \
		(typeof(name) *)hook_next(&cache, #name); \
	})

#define MAX_DATA (1U << 20)

struct session {
	enum mode mode;
	unsigned int options;
	int launcher;
	uint64_t start;
	uint64_t image;
	uint32_t process;
	int pid;
	/* For the environment of the next program. */
	char entry[512];
	const char *library;
};

extern struct session session;

/* start.c */
enum mode session_mode(void);

/* session.c */
void *hook_next(void **cache, const char *name);
bool session_start(void);
bool session_owns_memory(void);
int session_line(enum line line);
void session_mark(size_t flag);
bool session_is_marked(size_t flag);
void session_say(const char *first, ...) __attribute__((sentinel));
void session_arguments(struct text *arguments);
uint32_t session_thread(void);
uint32_t session_new_thread(void);
void session_name_thread(uint32_t name);
uint32_t session_new_channel(bool is_socket);
void session_begin(struct call *call);
void session_answer(struct call *call, long result);
long session_end(struct call *call);

/* memory.c */
bool memory_read(void *to, uint64_t address, size_t size);
bool memory_write(uint64_t address, const void *from, size_t size);
bool memory_is_plain(void *address);
uint8_t *memory_copy(uint64_t address, size_t size);

/* channel.c */
enum channel_kind {
	CHANNEL_NONE,
	CHANNEL_DEVICE,
	CHANNEL_EVENTS,
	CHANNEL_NETLINK,
	CHANNEL_FOLDER
};

/* A descriptor of interest. */
struct channel {
	enum channel_kind kind;
	/*
	 * The same in a recording and in its replay. 0 if it came from another
	 * program.
	 */
	uint32_t id;
	uint64_t identity;

	uint64_t device;
	uint32_t driver;
	/* Its events are the answers to DevX commands. */
	bool has_answers;
	int protocol;

	/*
	 * Who last sent on a socket, and the sequence numbers of that message.
	 */
	uint32_t sender;
	uint32_t recorded_sequence, sequence;

	/*
	 * In a recording, that a wait has found it ready. In a replay, the last
	 * event put in it.
	 */
	bool ready;
	uint64_t offered;

	char *path;
	struct listing *listing;
};

struct channel *channel_peek(int fd);
struct channel *channel_of(int fd);
struct channel *channel_add(int fd, enum channel_kind kind);
struct channel *channel_adopt(int fd);
void channel_adopt_all(void);
void channel_forget(int fd);
int channel_highest(void);
int channel_find(uint32_t id);
void channel_rename(int fd, uint32_t id);
int channel_make_device(uint64_t device, int flags);
int channel_make_queue(enum channel_kind kind, int flags);

/* capture.c */
struct call *capture_ioctl(uint64_t address);
struct call *capture_write(uint64_t address, size_t count, uint32_t driver);
void capture_results(struct call *call, uint64_t address);
bool restore_results(const struct call *recorded, struct call *live,
		     uint64_t address);

/* guard.c */
bool guard_open(int folder, const char *path, int flags, int *result);

/* outputs.c */
void outputs_mark(struct call *call, uint64_t address);
void outputs_settle(struct call *call);

/*
 * player.c. Whatever returns a recorded call holds a lock until player_end().
 */
void player_start(void);
const struct call *player_take(struct call *live);
const struct call *player_find(struct call *live);
const struct call *player_look_up(struct call *live);
const struct call *player_receive(struct call *live, int flags);
long player_end(struct call *live, long result, int error);
uint32_t player_format(void);
uint64_t player_address(uint64_t recorded);
_Noreturn void player_refuse(struct call *live, const char *why);

/* verbs.c, interface.c, socket.c and files.c */
int verbs_open(const char *path, int flags);
int interface_ioctl(int fd, unsigned int request, void *argument);
bool interface_is_request(unsigned int request);
ssize_t socket_send(int fd, const void *bytes, size_t size);
bool path_watched(int folder, const char *path, char whole[PATH_MAX]);
struct call *file_call(enum file_action action, const char *path, int access);
void folder_add(int fd, const char *path);

static inline uint64_t address_of(const void *pointer)
{
	return (uintptr_t)pointer;
}

static inline bool session_blanks(void)
{
	return !(session.options & OPTION_KEEP_SECRETS);
}

void __attribute__((noreturn)) overflowed(void) __asm__("__chk_fail");

/* For the hooks that programs with _FORTIFY_SOURCE call. */
static inline size_t checked(size_t size, size_t room)
{
	if (size > room)
		overflowed();
	return size;
}

#endif
