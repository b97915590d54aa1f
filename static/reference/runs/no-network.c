/* The address to resolve is on a network that this host cannot reach. */
#include "events.h"
#include "outcome.h"

int main(void)
{
	struct sockaddr *peer = address_of("198.51.100.1");

	show_errno("rdma_resolve_addr",
		rdma_resolve_addr(new_id(), NULL, peer, TIMEOUT_MS) < 0);
	return 0;
}
