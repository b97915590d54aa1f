/* An id is bound to an address that no local interface has. */
#include "events.h"
#include "outcome.h"

int main(void)
{
	struct sockaddr *address = address_of("192.0.2.7");

	show_errno("rdma_bind_addr", rdma_bind_addr(new_id(), address) < 0);
	return 0;
}
