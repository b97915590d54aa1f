/* Ways in which a TCP socket fails before it is connected. */
#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>
#include "outcome.h"

int main(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = htons(80) };
	struct sockaddr *any = (struct sockaddr *)&address;
	int fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;
	char byte;

	/* UDP is not a stream. */
	show_errno("socket", socket(AF_INET, SOCK_STREAM, IPPROTO_UDP) < 0);
	/* Ports below 1024 are for root. */
	show_errno("bind", bind(fd, any, sizeof address) < 0);
	/* The socket is IPv4. */
	address.sin_family = AF_INET6;
	show_errno("bind", bind(fd, any, sizeof address) < 0);
	show_errno("setsockopt",
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof on) < 0);
	/* Descriptor 0 is the terminal. */
	show_errno("listen", listen(0, 1) < 0);
	/* There is no peer yet. */
	show_errno("recv", recv(fd, &byte, 1, 0) < 0);
	return 0;
}
