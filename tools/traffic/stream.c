// SPDX-License-Identifier: GPL-2.0
/*
 * The TCP connection between a check and the peer. The peer greets, and the
 * check answers with one byte, its request.
 */
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "traffic.h"

#define TR_TCP_PORT "18520"

enum { TR_FAMILIES = 2, TR_MOST_CLIENTS = 64, TR_CONNECT_SECONDS = 8 };

static const char greeting[] = "mlx5-traffic 1\n";

void tr_stream_write(int stream, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t more = write(stream, (const char *)data + done, size - done);

		tr_must(more > 0, "sending over TCP");
		done += (size_t)more;
	}
}

void tr_stream_read(int stream, void *data, size_t size)
{
	ssize_t got = recv(stream, data, size, MSG_WAITALL);

	tr_must(got >= 0, "receiving over TCP");
	if ((size_t)got < size)
		tr_end(TR_FAILED, "the other side closed the connection early");
}

/* It is for the pings to tell a dead path from a firewall. */
static int tr_stream_connect(const char *address)
{
	struct addrinfo *peer, hints = {
		.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST,
	};
	struct timeval patience = { .tv_sec = TR_CONNECT_SECONDS };
	int stream;

	if (getaddrinfo(address, TR_TCP_PORT, &hints, &peer))
		tr_end(TR_MISUSED, "the peer must be given by its IP address");
	stream = socket(peer->ai_family, SOCK_STREAM, 0);
	tr_must(stream >= 0, "socket");
	setsockopt(stream, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	if (connect(stream, peer->ai_addr, peer->ai_addrlen))
		tr_end(TR_CANNOT_RUN, errno == ECONNREFUSED ?
		       "the peer does not serve. Run 'mlx5-backport selftest --serve' there" :
		       "the peer's TCP port " TR_TCP_PORT " cannot be reached. Check its firewall");
	freeaddrinfo(peer);
	return stream;
}

int tr_stream_open(const char *address, enum tr_request request)
{
	char heard[sizeof(greeting) - 1], asked = request;
	int stream = tr_stream_connect(address);

	tr_stream_read(stream, heard, sizeof(heard));
	if (memcmp(heard, greeting, sizeof(heard)) != 0)
		tr_end(TR_CANNOT_RUN, "another program has the peer's TCP port " TR_TCP_PORT);
	tr_stream_write(stream, &asked, 1);
	return stream;
}

/* A socket for each family, since librdmacm takes no IPv4-mapped address. */
static nfds_t tr_stream_listen(struct pollfd *listeners)
{
	struct addrinfo *all, hints = {
		.ai_socktype = SOCK_STREAM, .ai_flags = AI_PASSIVE,
	};
	nfds_t count = 0;
	int on = 1;

	tr_must(!getaddrinfo(NULL, TR_TCP_PORT, &hints, &all), "getaddrinfo");
	for (struct addrinfo *at = all; at && count < TR_FAMILIES; at = at->ai_next) {
		int listener = socket(at->ai_family, SOCK_STREAM | SOCK_NONBLOCK, 0);

		if (listener < 0)
			continue;
		setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
		if (at->ai_family == AF_INET6)
			setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof(on));
		tr_must(!bind(listener, at->ai_addr, at->ai_addrlen) &&
			!listen(listener, SOMAXCONN),
			"listening on TCP port " TR_TCP_PORT);
		listeners[count++] = (struct pollfd){ listener, POLLIN, 0 };
	}
	tr_must(count, "socket");
	freeaddrinfo(all);
	return count;
}

/* Returns once for each client, in a process of its own. */
int tr_stream_accept(void)
{
	struct pollfd listeners[TR_FAMILIES] = {};
	nfds_t count = tr_stream_listen(listeners);
	int clients = 0;

	fputs("Serving on TCP port " TR_TCP_PORT ", until interrupted.\n", stderr);
	for (nfds_t turn = 0;; turn = turn + 1 < count ? turn + 1 : 0) {
		int stream;
		pid_t child;

		while (waitpid(-1, NULL, clients < TR_MOST_CLIENTS ? WNOHANG : 0) > 0)
			clients--;
		poll(listeners, count, -1);
		stream = accept(listeners[turn].fd, NULL, NULL);
		if (stream < 0)
			continue;
		child = fork();
		if (!child) {
			while (count)
				close(listeners[--count].fd);
			return stream;
		}
		clients += child > 0;
		close(stream);
	}
}

enum tr_request tr_stream_greet(int stream)
{
	char asked;

	tr_stream_write(stream, greeting, sizeof(greeting) - 1);
	tr_stream_read(stream, &asked, 1);
	if (asked != TR_ASK_TCP && asked != TR_ASK_RDMA)
		tr_end(TR_FAILED, "a client asked for something unknown");
	return (enum tr_request)asked;
}
