/* A connection ends because one of its processes does. */
#include "events.h"

static void server(void)
{
	static struct connection c;
	struct ibv_wc wc;

	accept_request(&c, next_request(listen_on(PORT)));
	show_event(c.id);
	show_event(c.id);
	rdma_disconnect(c.id);
	check(rdma_get_recv_comp(c.id, &wc) == 1, "rdma_get_recv_comp");
	printf("the receive: %s\n", ibv_wc_status_str(wc.status));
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
