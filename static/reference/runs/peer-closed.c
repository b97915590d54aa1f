/* The server exits while the client still has things to say. */
#include "outcome.h"
#include "setup.h"

int main(int argc, char **argv)
{
	int fd = open_socket(argc > 1 ? argv[1] : NULL);
	char byte = 0;

	if (argc == 1) {
		sleep(1);
		return 0;
	}
	show_errno("send", send(fd, &byte, 1, MSG_NOSIGNAL) < 0);
	show_errno("recv", recv(fd, &byte, 1, 0) < 0);
	show_errno("send", send(fd, &byte, 1, MSG_NOSIGNAL) < 0);
	return 0;
}
