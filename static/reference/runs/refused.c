/* A client with a synchronous id asks for the wrong port. */
#include "events.h"
#include "outcome.h"

static void server(void)
{
	listen_on(PORT);
	sleep(1);
}

static void client(const char *host)
{
	static struct connection c;
	struct rdma_cm_id *id = resolve(host, "7472");

	check(!rdma_migrate_id(id, NULL), "rdma_migrate_id"); /* synchronous */
	prepare(&c, id);
	show_errno("rdma_connect", rdma_connect(id, PATIENT) < 0);
	printf("the reason: %d\n", id->event->status);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		client(argv[1]);
	else
		server();
	return 0;
}
