/* A socket's option is set on an rdma_cm id. */
#include "cm.h"
#include "outcome.h"

int main(void)
{
	int on = 1;

	show_errno("rdma_set_option", rdma_set_option(new_id(),
		SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) < 0);
	return 0;
}
