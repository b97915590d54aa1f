/* Ways to hear that no host has an address. */
#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include "outcome.h"

int main(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
		.sin_port = htons(18515), .sin_addr = { inet_addr("192.0.2.7") } };
	struct sockaddr *peer = (struct sockaddr *)&address;
	int fd = socket(AF_INET, SOCK_STREAM, 0), error;
	socklen_t size = sizeof error;

	show_errno("connect", connect(fd, peer, sizeof address) < 0);

	fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
	show_errno("non-blocking connect", connect(fd, peer, sizeof address) < 0);
	poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
	getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size);
	show_result("SO_ERROR", error);

	/* The reason has been read, so only the failure is left. */
	show_errno("connect again", connect(fd, peer, sizeof address) < 0);
	return 0;
}
