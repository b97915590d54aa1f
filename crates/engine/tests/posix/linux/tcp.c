/* TCP on loopback, between sockets of this process. */
#include "check.h"
#include <netinet/tcp.h>
#include <sys/uio.h>

static struct sockaddr_in where;
static char buffer[64];
static const int yes = 1;
#define WHERE (struct sockaddr *)&where, sizeof where

static int bound(int reuses)
{
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t length = sizeof where;
	where = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuses, sizeof reuses);
	bind(fd, WHERE);
	getsockname(fd, (struct sockaddr *)&where, &length);
	return fd;
}

static void pair(int *client, int *server, int reuses)
{
	int listener = bound(reuses);
	listen(listener, 1);
	connect(*client = socket(AF_INET, SOCK_STREAM, 0), WHERE);
	*server = accept(listener, NULL, NULL);
	close(listener);
}

/* Gives a real kernel time to deliver. */
static void settle(void) { usleep(20000); }

static int option(int fd, int level, int name)
{
	int value = -7;
	socklen_t length = sizeof value;
	return getsockopt(fd, level, name, &value, &length) ? -1 : value;
}

static void before_connecting(void)
{
	int fd = bound(0), other = socket(AF_INET, SOCK_STREAM, 0), ends[2];
	socklen_t length = sizeof buffer;
	CALL(where.sin_port != 0); READY(fd);
	CALL(read(fd, buffer, 1)); CALL(write(fd, "a", 1)); CALL(accept(fd, NULL, NULL)); CALL(shutdown(other, SHUT_WR));
	CALL(getpeername(fd, (struct sockaddr *)buffer, &length)); CALL(lseek(fd, 0, SEEK_SET));
	CALL(bind(fd, WHERE)); CALL(bind(other, WHERE)); CALL(bind(other, (struct sockaddr *)&where, 8));
	CALL(connect(other, WHERE));
	pipe(ends);
	CALL(listen(ends[0], 1)); CALL(listen(999, 1)); CALL(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, 1));
	CALL(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes)); CALL(option(fd, IPPROTO_TCP, TCP_NODELAY));
	CALL(listen(fd, 5)); READY(fd); CALL(option(fd, SOL_SOCKET, SO_ACCEPTCONN)); CALL(option(fd, SOL_SOCKET, SO_TYPE));
	CALL(read(fd, buffer, 1)); CALL(write(fd, "a", 1));
	CALL(fcntl(fd, F_SETFL, O_NONBLOCK)); CALL(fcntl(fd, F_GETFL)); CALL(accept(fd, NULL, NULL));
	CALL(connect(other, WHERE)); CALL(connect(other, WHERE)); CALL(write(other, "early", 5)); settle(); READY(fd);
	int accepted = accept(fd, (struct sockaddr *)buffer, &length);
	CALL(length); TEXT(inet_ntoa(((struct sockaddr_in *)buffer)->sin_addr));
	CALL(fcntl(accepted, F_GETFL)); CALL(option(accepted, IPPROTO_TCP, TCP_NODELAY)); CALL(read(accepted, buffer, 64));

	int unaccepted = socket(AF_INET, SOCK_STREAM, 0);
	connect(unaccepted, WHERE); settle(); close(fd); settle();
	CALL(read(unaccepted, buffer, 1));
}

static void without_blocking(void)
{
	int listener = bound(0), fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
	CALL(connect(fd, WHERE)); settle(); READY(fd);
	CALL(option(fd, SOL_SOCKET, SO_ERROR)); CALL(option(fd, SOL_SOCKET, SO_ERROR)); CALL(connect(fd, WHERE));
	listen(listener, 1);
	CALL(connect(fd, WHERE)); settle(); READY(fd); CALL(connect(fd, WHERE)); CALL(connect(fd, WHERE));
	CALL(read(fd, buffer, 1));
	static char block[1 << 16];
	while (write(fd, block, sizeof block) > 0) {}
	CALL(errno);
}

static void streaming(void)
{
	int a, b, unread;
	struct timeval brief = {0, 20000};
	struct iovec out[] = {{"ab", 2}, {"cde", 3}}, in[] = {{buffer, 1}, {buffer + 1, 9}};
	pair(&a, &b, 0);
	READY(a); write(a, "one", 3); send(a, "two", 3, 0); usleep(100000);
	memset(buffer, 0, sizeof buffer);
	CALL(ioctl(b, FIONREAD, &unread)); CALL(unread); CALL(recv(b, buffer, 2, MSG_PEEK)); CALL(read(b, buffer, 4)); TEXT(buffer);
	CALL(recv(b, buffer, 64, 0)); CALL(recv(b, buffer, 64, MSG_DONTWAIT)); CALL(write(a, "", 0)); CALL(read(b, buffer, 0));
	CALL(setsockopt(b, SOL_SOCKET, SO_RCVTIMEO, &brief, sizeof brief)); CALL(read(b, buffer, 1));
	CALL(writev(a, out, 2)); settle(); CALL(readv(b, in, 2)); TEXT(buffer);
	write(a, "last", 4); CALL(shutdown(a, SHUT_WR)); settle(); READY(a); READY(b);
	CALL(recv(b, buffer, 64, MSG_WAITALL)); CALL(read(b, buffer, 1)); CALL(write(a, "x", 1));
	CALL(write(b, "back", 4)); CALL(read(a, buffer, 64)); CALL(shutdown(b, 7));
	CALL(shutdown(b, SHUT_WR)); settle(); READY(a); READY(b); CALL(shutdown(a, SHUT_RDWR));
}

static void closing(void)
{
	int a, b;
	pair(&a, &b, 0);
	int copy = dup(b);
	write(b, "bye", 3); close(b); settle(); READY(a); close(copy); settle(); READY(a);
	CALL(read(a, buffer, 64)); CALL(read(a, buffer, 64));
	CALL(write(a, "x", 1)); settle(); READY(a); CALL(write(a, "x", 1)); CALL(write(a, "x", 1)); CALL(read(a, buffer, 1));

	pair(&a, &b, 0);
	write(a, "unread", 6); write(b, "kept", 4); settle(); close(b); settle(); READY(a);
	CALL(read(a, buffer, 64)); CALL(read(a, buffer, 64)); CALL(read(a, buffer, 64)); CALL(write(a, "x", 1));

	pair(&a, &b, 0);
	setsockopt(b, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger)); close(b); settle();
	CALL(write(a, "x", 1)); CALL(write(a, "x", 1));

	for (int reuses = 0; reuses < 2; reuses++)
		for (int server_first = 0; server_first < 2; server_first++) {
			pair(&a, &b, reuses);
			close(server_first ? b : a); settle(); close(server_first ? a : b); settle();
			int again = socket(AF_INET, SOCK_STREAM, 0);
			setsockopt(again, SOL_SOCKET, SO_REUSEADDR, &reuses, sizeof reuses);
			CALL(bind(again, WHERE));
		}
}

enum { LARGE = 12 << 20 };

static void *send_large(void *fd)
{
	char *bytes = calloc(LARGE, 1);
	bytes[LARGE - 1] = 9;
	return (void *)write(*(int *)fd, bytes, LARGE);
}

int main(void)
{
	signal(SIGPIPE, SIG_IGN);
	before_connecting(); without_blocking(); streaming(); closing();

	int a, b;
	pthread_t sender;
	void *sent;
	char *bytes = malloc(LARGE);
	pair(&a, &b, 0);
	pthread_create(&sender, NULL, send_large, &a);
	CALL(recv(b, bytes, LARGE, MSG_WAITALL)); CALL(bytes[LARGE - 1]);
	pthread_join(sender, &sent); CALL(sent);
}
