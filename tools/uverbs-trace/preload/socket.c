// SPDX-License-Identifier: GPL-2.0
/*
 * What is read from the kernel: the events of a device, and the netlink that
 * finds one.
 */
#include <errno.h>
#include <linux/netlink.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "preload.h"
#include "redact.h"

static struct channel *netlink_of(int fd)
{
	struct channel *channel = channel_of(fd);

	return channel && channel->kind == CHANNEL_NETLINK ? channel : NULL;
}

static bool is_stand_in(int fd)
{
	return session.mode == MODE_REPLAY && netlink_of(fd);
}

static int replay_socket(struct call *call, int type, int protocol)
{
	bool finds_devices = protocol == NETLINK_ROUTE ||
			     protocol == NETLINK_GENERIC ||
			     protocol == NETLINK_RDMA;
	const struct call *recorded = finds_devices ? player_look_up(call) :
						      player_find(call);
	int fd;

	/*
	 * su, for one, may come between. It lacks the right to change anything.
	 */
	if (!recorded) {
		call_free(call);
		return REAL(socket)(AF_NETLINK, type, protocol);
	}
	if (recorded->head.error)
		return (int)player_end(call, -1, recorded->head.error);
	fd = channel_make_queue(CHANNEL_NETLINK,
				type & (SOCK_CLOEXEC | SOCK_NONBLOCK));
	if (fd >= 0 && channel_find(recorded->head.channel) < 0)
		channel_rename(fd, recorded->head.channel);
	if (fd >= 0)
		channel_peek(fd)->protocol = protocol;
	return (int)player_end(call, fd, fd < 0 ? errno : 0);
}

/*
 * Which sockets a program opens may depend on the machine, so only their use is
 * held to the order. Two protocols just tell of the machine that it runs on.
 */
static int hook_socket(int domain, int type, int protocol)
{
	struct channel *channel;
	struct call *call;
	int fd;

	if (domain != AF_NETLINK || !session_mode() ||
	    protocol == NETLINK_KOBJECT_UEVENT || protocol == NETLINK_SOCK_DIAG)
		return REAL(socket)(domain, type, protocol);
	call = call_new(KIND_SOCKET);
	call->head.arg[ARG_PROTOCOL] = protocol;
	session_begin(call);
	if (session.mode == MODE_REPLAY)
		return replay_socket(call, type, protocol);
	fd = REAL(socket)(domain, type, protocol);
	session_answer(call, fd);
	if (fd >= 0) {
		channel = channel_add(fd, CHANNEL_NETLINK);
		channel->protocol = protocol;
		call->head.channel = channel->id;
	}
	return (int)session_end(call);
}
HOOK(hook_socket, socket);

static int hook_bind(int fd, const struct sockaddr *name, socklen_t size)
{
	return is_stand_in(fd) ? 0 : REAL(bind)(fd, name, size);
}
HOOK(hook_bind, bind);

static int hook_connect(int fd, const struct sockaddr *name, socklen_t size)
{
	return is_stand_in(fd) ? 0 : REAL(connect)(fd, name, size);
}
HOOK(hook_connect, connect);

static int hook_setsockopt(int fd, int level, int option, const void *value,
			   socklen_t size)
{
	if (is_stand_in(fd) && (level != SOL_SOCKET || option != SO_RCVTIMEO))
		return 0;
	return REAL(setsockopt)(fd, level, option, value, size);
}
HOOK(hook_setsockopt, setsockopt);

static void give_name(void *name, socklen_t *size, uint32_t port,
		      uint32_t groups)
{
	const struct sockaddr_nl address = { .nl_family = AF_NETLINK,
					     .nl_pid = port,
					     .nl_groups = groups };

	memory_write(address_of(name), &address, min64(*size, sizeof(address)));
	*size = sizeof(address);
}

static int hook_getsockname(int fd, struct sockaddr *name, socklen_t *size)
{
	if (!is_stand_in(fd))
		return REAL(getsockname)(fd, name, size);
	give_name(name, size, session.pid, 0);
	return 0;
}
HOOK(hook_getsockname, getsockname);

/*
 * Copy between a message's pieces and one buffer, or with no buffer count.
 * Returns the bytes moved, or -1.
 */
static long move_pieces(const struct msghdr *message, uint8_t *bytes,
			size_t size, bool scatter)
{
	struct iovec piece;
	size_t done = 0;

	for (size_t i = 0; i < message->msg_iovlen && done < size;
	     i++, done += piece.iov_len) {
		if (!memory_read(&piece, address_of(message->msg_iov + i),
				 sizeof(piece)))
			return -1;
		piece.iov_len = min64(piece.iov_len, size - done);
		if (bytes &&
		    !(scatter ? memory_write(address_of(piece.iov_base),
					     bytes + done, piece.iov_len) :
				memory_read(bytes + done,
					    address_of(piece.iov_base),
					    piece.iov_len)))
			return -1;
	}
	return (long)done;
}

static void add_message(struct call *call, const struct msghdr *message,
			size_t most, bool is_output)
{
	long size = move_pieces(message, NULL, min64(most, MAX_DATA), false);
	uint8_t *bytes = heap_resize(NULL, size > 0 ? size : 0);

	if (size < 0 || move_pieces(message, bytes, size, false) != size)
		call->head.flags |= CALL_UNREADABLE;
	else
		(is_output ? call_add_output : call_add_input)(call, PART_DATA,
							       bytes, size);
	heap_free(bytes);
}

static uint32_t sequence_of(const struct call *call)
{
	const struct part *data = call_find(call, PART_DATA);

	if (data->head.before_size < sizeof(struct nlmsghdr))
		return 0;
	return load(data->before + offsetof(struct nlmsghdr, nlmsg_seq),
		    sizeof(uint32_t));
}

static struct call *start_call(enum kind kind, int fd,
			       const struct channel *channel)
{
	struct call *call = call_new(kind);

	call->head.fd = fd;
	call->head.channel = channel->id;
	session_begin(call);
	return call;
}

static long end_message(struct call *call, const struct channel *channel)
{
	if (!session_blanks())
		return session_end(call);
	if (call->head.kind != KIND_EVENT)
		netlink_blank(call, channel->protocol);
	else if (channel->has_answers &&
		 session_is_marked(offsetof(struct state, secret_asked)))
		answer_blank(call);
	return session_end(call);
}

static ssize_t send_message(int fd, struct channel *channel,
			    const struct msghdr *message, int flags)
{
	struct call *call = start_call(KIND_SEND, fd, channel);
	const struct call *recorded;

	add_message(call, message, MAX_DATA, false);
	channel->sender = session_thread();
	if (session.mode != MODE_REPLAY) {
		session_answer(call, REAL(sendmsg)(fd, message, flags));
		return end_message(call, channel);
	}
	recorded = player_take(call);
	channel_rename(fd, recorded->head.channel);
	channel->recorded_sequence = sequence_of(recorded);
	channel->sequence = sequence_of(call);
	return player_end(call, recorded->head.result, recorded->head.error);
}

static ssize_t hook_sendmsg(int fd, const struct msghdr *message, int flags)
{
	struct channel *channel = netlink_of(fd);
	struct msghdr copy;

	if (!channel || !memory_read(&copy, address_of(message), sizeof(copy)))
		return REAL(sendmsg)(fd, message, flags);
	return send_message(fd, channel, &copy, flags);
}
HOOK(hook_sendmsg, sendmsg);

static ssize_t hook_sendto(int fd, const void *bytes, size_t size, int flags,
			   const struct sockaddr *name, socklen_t name_size)
{
	struct iovec piece = { (void *)bytes, size };
	struct msghdr message = { (void *)name, name_size, .msg_iov = &piece,
				  .msg_iovlen = 1 };
	struct channel *channel = netlink_of(fd);

	if (!channel)
		return REAL(sendto)(fd, bytes, size, flags, name, name_size);
	return send_message(fd, channel, &message, flags);
}
HOOK(hook_sendto, sendto);

static ssize_t hook_send(int fd, const void *bytes, size_t size, int flags)
{
	return netlink_of(fd) ? hook_sendto(fd, bytes, size, flags, NULL, 0) :
				REAL(send)(fd, bytes, size, flags);
}
HOOK(hook_send, send);

ssize_t socket_send(int fd, const void *bytes, size_t size)
{
	return hook_send(fd, bytes, size, 0);
}

/*
 * An event starts with the program's own cookie, and a reply repeats its
 * sequence number.
 */
static void translate(const struct channel *channel, uint8_t *bytes,
		      size_t size)
{
	struct nlmsghdr header;

	if (channel->kind == CHANNEL_EVENTS && size >= sizeof(uint64_t)) {
		uint64_t cookie = player_address(load(bytes, sizeof(cookie)));

		memcpy(bytes, &cookie, sizeof(cookie));
		return;
	}
	for (size_t at = 0; channel->sender && at + sizeof(header) <= size;
	     at += NLMSG_ALIGN(header.nlmsg_len + 0UL)) {
		memcpy(&header, bytes + at, sizeof(header));
		if (header.nlmsg_len < sizeof(header) ||
		    header.nlmsg_len > size - at)
			return;
		if (header.nlmsg_seq == channel->recorded_sequence) {
			header.nlmsg_seq = channel->sequence;
			header.nlmsg_pid = session.pid;
			memcpy(bytes + at, &header, sizeof(header));
		}
	}
}

static ssize_t replay_receive(struct call *call, const struct channel *channel,
			      struct msghdr *message, int flags)
{
	const struct call *recorded = player_receive(call, flags);
	const struct part *data;
	struct text bytes = {};
	long moved, whole;

	if (!recorded) {
		call_free(call);
		return -1;
	}
	data = call_find(recorded, PART_DATA);
	whole = data->head.after_size;
	text_append(&bytes, data->after, whole);
	translate(channel, (uint8_t *)bytes.data, whole);
	moved = move_pieces(message, (uint8_t *)bytes.data, whole, true);
	text_free(&bytes);
	if (message->msg_name)
		give_name(message->msg_name, &message->msg_namelen, 0,
			  recorded->head.arg[ARG_GROUPS]);
	message->msg_controllen = 0;
	message->msg_flags = (int)(recorded->head.arg[ARG_FLAGS] & MSG_TRUNC) |
			     (moved < whole ? MSG_TRUNC : 0);
	return player_end(call,
			  flags & MSG_TRUNC ? recorded->head.result : moved,
			  moved < 0 ? EFAULT : recorded->head.error);
}

static void free_call(void *call)
{
	call_free(call);
}

static ssize_t real_receive(struct call *call, struct msghdr *message,
			    int flags)
{
	ssize_t result;

	pthread_cleanup_push(free_call, call);
	if (call->head.kind == KIND_EVENT)
		result = REAL(read)(call->head.fd, message->msg_iov->iov_base,
				    message->msg_iov->iov_len);
	else
		result = REAL(recvmsg)(call->head.fd, message, flags);
	pthread_cleanup_pop(false);
	return result;
}

static ssize_t receive(int fd, struct channel *channel, struct msghdr *message,
		       int flags)
{
	struct call *call = start_call(channel->kind == CHANNEL_EVENTS ?
					       KIND_EVENT :
					       KIND_NOTICE,
				       fd, channel);
	struct sockaddr_nl name = {};
	ssize_t result;

	if (session.mode == MODE_REPLAY)
		return replay_receive(call, channel, message, flags);
	result = real_receive(call, message, flags);
	session_answer(call, result);
	/* How often a program looks and finds nothing is a matter of timing. */
	if (flags & MSG_PEEK || call->head.error == EAGAIN) {
		call_free(call);
		return result;
	}
	channel->ready = false;
	if (result >= 0) {
		add_message(call, message, result, true);
		if (message->msg_name)
			memory_read(&name, address_of(message->msg_name),
				    min64(message->msg_namelen, sizeof(name)));
		call->head.arg[ARG_FLAGS] = message->msg_flags;
		call->head.arg[ARG_GROUPS] = name.nl_groups;
		if (channel->sender == session_thread() && !name.nl_groups)
			call->head.kind = KIND_REPLY;
	}
	return end_message(call, channel);
}

static void adopt_descriptors(struct msghdr *message)
{
	for (struct cmsghdr *item = CMSG_FIRSTHDR(message); item;
	     item = CMSG_NXTHDR(message, item))
		for (size_t at = 0;
		     item->cmsg_level == SOL_SOCKET &&
		     item->cmsg_type == SCM_RIGHTS &&
		     CMSG_LEN(at + sizeof(int)) <= item->cmsg_len;
		     at += sizeof(int))
			channel_adopt(
				(int)load(CMSG_DATA(item) + at, sizeof(int)));
}

static ssize_t hook_recvmsg(int fd, struct msghdr *message, int flags)
{
	struct channel *channel = netlink_of(fd);
	struct msghdr copy;
	ssize_t result;

	if (channel && memory_read(&copy, address_of(message), sizeof(copy)))
		return receive(fd, channel, message, flags);
	result = REAL(recvmsg)(fd, message, flags);
	if (result >= 0 && session.mode)
		adopt_descriptors(message);
	return result;
}
HOOK(hook_recvmsg, recvmsg);

static ssize_t hook_recvfrom(int fd, void *bytes, size_t size, int flags,
			     struct sockaddr *name, socklen_t *name_size)
{
	struct channel *channel = netlink_of(fd);
	struct iovec piece = { bytes, size };
	struct msghdr message = { name, .msg_iov = &piece, .msg_iovlen = 1 };
	ssize_t result;

	if (!channel ||
	    (name && !memory_read(&message.msg_namelen, address_of(name_size),
				  sizeof(*name_size))))
		return REAL(recvfrom)(fd, bytes, size, flags, name, name_size);
	result = receive(fd, channel, &message, flags);
	if (name && result >= 0)
		memory_write(address_of(name_size), &message.msg_namelen,
			     sizeof(*name_size));
	return result;
}
HOOK(hook_recvfrom, recvfrom);

static ssize_t hook_recv(int fd, void *bytes, size_t size, int flags)
{
	return netlink_of(fd) ?
		       hook_recvfrom(fd, bytes, size, flags, NULL, NULL) :
		       REAL(recv)(fd, bytes, size, flags);
}
HOOK(hook_recv, recv);

static ssize_t hook_read(int fd, void *bytes, size_t size)
{
	struct channel *channel = channel_of(fd);
	struct iovec piece = { bytes, size };
	struct msghdr message = { .msg_iov = &piece, .msg_iovlen = 1 };

	if (!channel || (channel->kind != CHANNEL_EVENTS &&
			 channel->kind != CHANNEL_NETLINK))
		return REAL(read)(fd, bytes, size);
	return receive(fd, channel, &message, 0);
}
HOOK(hook_read, read);

static ssize_t hook_read_chk(int fd, void *bytes, size_t size, size_t room)
{
	return hook_read(fd, bytes, checked(size, room));
}
HOOK(hook_read_chk, __read_chk);

static ssize_t hook_recv_chk(int fd, void *bytes, size_t size, size_t room,
			     int flags)
{
	return hook_recv(fd, bytes, checked(size, room), flags);
}
HOOK(hook_recv_chk, __recv_chk);

static ssize_t hook_recvfrom_chk(int fd, void *bytes, size_t size, size_t room,
				 int flags, struct sockaddr *name,
				 socklen_t *name_size)
{
	return hook_recvfrom(fd, bytes, checked(size, room), flags, name,
			     name_size);
}
HOOK(hook_recvfrom_chk, __recvfrom_chk);
