/* The client cannot reach the subnet administrator, which is on the server. */
#include "events.h"
#include "smp.h"

#define CLIENT_LID 2

static void server(void)
{
	listen_on(PORT);
	sleep(3);
}

static void client(const char *host)
{
	struct rdma_cm_id *id = new_id();

	check(!rdma_resolve_addr(id, NULL, address_of(host), TIMEOUT_MS),
		"rdma_resolve_addr");
	show_event(id);
	set_only_pkey(CLIENT_LID, 0x8001); /* an administrator's mistake */
	check(!rdma_resolve_route(id, TIMEOUT_MS), "rdma_resolve_route");
	show_event(id);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		client(argv[1]);
	else
		server();
	return 0;
}
