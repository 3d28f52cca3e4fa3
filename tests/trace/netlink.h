/* SPDX-License-Identifier: GPL-2.0 */
/* Netlink requests for the programs under test. */
#include <sys/socket.h>
#include <linux/genetlink.h>
#include <linux/rtnetlink.h>
#include <unistd.h>

struct message {
	struct nlmsghdr header;
	char body[8192];
};

static inline void message_add(struct message *message, const void *bytes,
			       size_t size)
{
	memcpy((char *)message + message->header.nlmsg_len, bytes, size);
	message->header.nlmsg_len += NLMSG_ALIGN(size);
}

static inline void message_start(struct message *message, int type,
				 const void *bytes, size_t size)
{
	*message = (struct message){ .header = { NLMSG_HDRLEN, type,
						 NLM_F_REQUEST | NLM_F_ACK, 1,
						 0 } };
	message_add(message, bytes, size);
}

static inline void message_put(struct message *message, int type,
			       const void *bytes, size_t size)
{
	message_add(message, &(struct nlattr){ NLA_HDRLEN + size, type },
		    NLA_HDRLEN);
	message_add(message, bytes, size);
}

/* The first answer takes the request's place. Returns its error, or 0. */
static inline int message_ask(struct message *message, int protocol)
{
	int fd = socket(AF_NETLINK, SOCK_RAW, protocol);

	must(send(fd, message, message->header.nlmsg_len, 0) > 0 &&
		     recv(fd, message, sizeof(*message), 0) > 0,
	     "netlink");
	close(fd);
	if (message->header.nlmsg_type != NLMSG_ERROR)
		return 0;
	return -((struct nlmsgerr *)message->body)->error;
}
