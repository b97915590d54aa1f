/* A non-blocking completion channel has nothing to report. */
#include <fcntl.h>
#include "device.h"
#include "outcome.h"

int main(void)
{
	struct ibv_comp_channel *channel =
		ibv_create_comp_channel(open_pd()->context);
	struct ibv_cq *cq;
	void *cq_context;

	fcntl(channel->fd, F_SETFL, O_NONBLOCK);
	show_errno("ibv_get_cq_event",
		ibv_get_cq_event(channel, &cq, &cq_context) < 0);
	return 0;
}
