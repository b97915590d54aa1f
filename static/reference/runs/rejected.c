/* The server turns a connection request down. */
#include "events.h"

static void server(void)
{
	struct rdma_cm_id *id = next_request(listen_on(PORT));

	rdma_reject(id, NULL, 0);
	sleep(1);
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
