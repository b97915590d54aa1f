/* The client's QP fails between the request and the reply. */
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
	struct ibv_qp_attr failed = { .qp_state = IBV_QPS_ERR };

	ask(&c, host, PORT_TEXT);
	ibv_modify_qp(c.id->qp, &failed, IBV_QP_STATE);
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
