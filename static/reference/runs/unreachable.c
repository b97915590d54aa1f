/* The server takes a connection request and forgets it. */
#include "events.h"

static void server(void)
{
	next_request(listen_on(PORT));
	pause();
}

static void client(const char *host)
{
	static struct connection c;

	ask(&c, host, PORT_TEXT);
	show_event(c.id);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		client(argv[1]);
	else
		server();
	return 0;
}
