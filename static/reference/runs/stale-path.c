/* The server cannot use the path that a connection request describes. */
#include "events.h"
#include "smp.h"

#define SERVER_LID 1
#define CLIENT_LID 2

static void server(void)
{
	listen_on(PORT);
	sleep(1);
}

static void client(const char *host)
{
	static struct connection c;

	prepare(&c, resolve(host, PORT_TEXT)); /* a path with P_Key 0xffff */
	set_only_pkey(SERVER_LID, 0x8001);
	set_only_pkey(CLIENT_LID, 0x8001);
	check(!rdma_connect(c.id, PATIENT), "rdma_connect");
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
