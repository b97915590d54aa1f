/* Only one id may have an address and port. */
#include "events.h"
#include "outcome.h"

#define ADDRESS "192.0.2.1" /* this host */

int main(void)
{
	struct sockaddr *address = address_of(ADDRESS);

	for (int i = 0; i < 2; i++)
		show_errno("rdma_bind_addr", rdma_bind_addr(new_id(), address) < 0);
	return 0;
}
