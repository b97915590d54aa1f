/* Each macro prints one line. Linux's output is the expected one, so no test states a value. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CALL(...) ({ \
	errno = 0; \
	long result = (long)(__VA_ARGS__); \
	printf("%d: %s = %ld %s\n", __LINE__, #__VA_ARGS__, result, result == -1 ? strerror(errno) : ""); \
	result; })
#define TEXT(text) printf("%d: [%s]\n", __LINE__, text)
#define READY(fd) CALL(ready(fd))

static inline int ready(int fd)
{
	struct pollfd entry = {fd, POLLIN | POLLOUT | POLLRDHUP};
	poll(&entry, 1, 0);
	return entry.revents;
}
