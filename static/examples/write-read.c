/* WRITE and READ use the peer's memory, and not its CPU. */
#include "setup.h"

#define LENGTH 2500 /* three packets, at an MTU of 1024 */
#define COPY 4096   /* where the client reads it back to */

static void server(struct end *e)
{
	swap_keys(e);
	sleep(1);
	printf("slept, and woke to find: %s\n", e->buf);
}

static void client(struct end *e)
{
	struct remote peer = swap_keys(e);
	struct ibv_sge data = slice(e, 0, LENGTH);
	struct ibv_send_wr *bad, wr = {
		.wr_id = 1, .sg_list = &data, .num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { .remote_addr = peer.addr, .rkey = peer.rkey } };

	memset(e->buf, '.', LENGTH);
	strcpy(e->buf, "Written from afar");
	check(!ibv_post_send(e->qp, &wr, &bad), "the WRITE");
	wait_for_completion(e);

	data = slice(e, COPY, LENGTH);
	wr.wr_id = 2;
	wr.opcode = IBV_WR_RDMA_READ;
	check(!ibv_post_send(e->qp, &wr, &bad), "the READ");
	wait_for_completion(e);
	int differs = memcmp(e->buf, e->buf + COPY, LENGTH);
	printf("read back %s bytes\n", differs ? "other" : "the same");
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
