/* An event channel is destroyed while an id still needs it. */
#include "events.h"
#include "outcome.h"

int main(void)
{
	struct rdma_cm_id *id = new_id();

	rdma_destroy_event_channel(id->channel);
	show_errno("rdma_bind_addr",
		rdma_bind_addr(id, address_of("192.0.2.1")) < 0);
	return 0;
}
