/* A request for a LID that no port has runs out of retries. */
#include "outcome.h"
#include "smp.h"

#define LID 99

int main(void)
{
	int port = umad_open_port(NULL, 0), length = MAD_SIZE;
	int agent = umad_register(port, CLASS_LID_ROUTED, 1, 0, NULL);
	void *buffer = new_smp(LID, METHOD_GET, NODE_INFO);

	umad_send(port, agent, buffer, MAD_SIZE, 100 /* ms */, 2 /* retries */);
	umad_recv(port, buffer, &length, -1);
	show_result("umad_status", umad_status(buffer));
	return 0;
}
