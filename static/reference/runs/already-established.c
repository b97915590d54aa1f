/* rdma_notify is called on a connection that is already established. */
#include "events.h"
#include "outcome.h"

static void server(void)
{
	static struct connection c;

	accept_request(&c, next_request(listen_on(PORT)));
	show_event(c.id);
	show_errno("rdma_notify", rdma_notify(c.id, IBV_EVENT_COMM_EST) < 0);
}

static void client(const char *host)
{
	static struct connection c;

	ask(&c, host, PORT_TEXT);
	show_event(c.id);
	sleep(1);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		client(argv[1]);
	else
		server();
	return 0;
}
