/* The address to resolve belongs to no host. */
#include "events.h"

int main(void)
{
	struct rdma_cm_id *id = new_id();

	check(!rdma_resolve_addr(id, NULL, address_of("192.0.2.7"), TIMEOUT_MS),
		"rdma_resolve_addr");
	show_event(id);
	return 0;
}
