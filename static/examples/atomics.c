/* An atomic runs once, however often its packet is sent. */
#include "setup.h"

static void server(struct end *e)
{
	uint64_t *counter = (uint64_t *)e->buf;

	swap_keys(e);
	sleep(1);
	printf("the counter is %d\n", (int)*counter);
}

static void client(struct end *e)
{
	struct remote peer = swap_keys(e);
	uint64_t *before = (uint64_t *)e->buf;
	struct ibv_sge result = slice(e, 0, sizeof *before);
	struct ibv_send_wr *bad, wr = {
		.sg_list = &result, .num_sge = 1,
		.opcode = IBV_WR_ATOMIC_FETCH_AND_ADD,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.atomic = { .remote_addr = peer.addr, .rkey = peer.rkey,
			.compare_add = 5 } };

	for (wr.wr_id = 1; wr.wr_id <= 2; wr.wr_id++) {
		check(!ibv_post_send(e->qp, &wr, &bad), "ibv_post_send");
		wait_for_completion(e);
		printf("added 5 to %d\n", (int)*before);
	}
}

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);
	connect_end(&e);
	if (e.is_client)
		client(&e);
	else
		server(&e);
	return 0;
}
