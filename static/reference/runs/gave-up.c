/* The client withdraws a request to which it has seen no answer. */
#include "events.h"
#include "smp.h"

#define CLIENT_LID 2

static void server(void)
{
	static struct connection c;
	struct rdma_cm_id *id = next_request(listen_on(PORT));

	sleep(1);
	accept_request(&c, id);
	show_event(id);
}

static void client(const char *host)
{
	static struct connection c;

	ask(&c, host, PORT_TEXT);

	/* To lose the REP, leave the partition for a while. */
	set_only_pkey(CLIENT_LID, 0x8001);
	sleep(2);
	set_only_pkey(CLIENT_LID, 0xffff);

	release(&c);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		client(argv[1]);
	else
		server();
	return 0;
}
