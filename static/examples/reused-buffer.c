/* A posted buffer belongs to the adapter until its completion. */
#include "setup.h"

#define SIZE 16

static void server(struct end *e)
{
	for (int i = 0; i < 2; i++) {
		struct ibv_sge room = slice(e, i * SIZE, SIZE);
		struct ibv_recv_wr *bad, wr = {
			.wr_id = i, .sg_list = &room, .num_sge = 1 };
		check(!ibv_post_recv(e->qp, &wr, &bad), "ibv_post_recv");
	}
	for (int i = 0; i < 2; i++) {
		struct ibv_wc wc = wait_for_completion(e);
		printf("received: %s\n", e->buf + wc.wr_id * SIZE);
	}
	linger();
}

static void client(struct end *e)
{
	struct ibv_sge data = slice(e, 0, SIZE);
	struct ibv_send_wr *bad, wr = {
		.wr_id = 1, .sg_list = &data, .num_sge = 1,
		.opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED };

	strcpy(e->buf, "first");
	check(!ibv_post_send(e->qp, &wr, &bad), "ibv_post_send");
	strcpy(e->buf, "second"); /* the bug */
	wr.wr_id = 2;
	check(!ibv_post_send(e->qp, &wr, &bad), "ibv_post_send");
	wait_for_completion(e);
	wait_for_completion(e);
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
