/* The server listens on port 7471, and the client asks for another. */
#include "events.h"

static void server(void)
{
	static struct connection c;

	accept_request(&c, next_request(listen_on(PORT)));
	show_event(c.id);
}

static void client(const char *host)
{
	static struct connection c;

	ask(&c, host, "7472");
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
