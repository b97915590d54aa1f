/* The client asks for a second connection with the QP of its first. */
#include "events.h"

static void server(void)
{
	static struct connection c;

	accept_request(&c, next_request(listen_on(PORT)));
	show_event(c.id);
	sleep(1);
}

static void client(const char *host)
{
	static struct connection c;

	ask(&c, host, PORT_TEXT);
	show_event(c.id);

	struct rdma_cm_id *again = resolve(host, PORT_TEXT);
	struct rdma_conn_param same_qp = { .qp_num = c.id->qp->qp_num };

	check(!rdma_connect(again, &same_qp), "rdma_connect");
	show_event(again);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		client(argv[1]);
	else
		server();
	return 0;
}
