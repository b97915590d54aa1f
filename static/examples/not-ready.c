/* With no receive posted, a SEND is refused and tried again. */
#include "setup.h"

#define LATE_MICROSECONDS 2000

static void server(struct end *e)
{
	struct ibv_sge room = slice(e, 0, 32);
	struct ibv_recv_wr *bad, wr = {
		.wr_id = 1, .sg_list = &room, .num_sge = 1 };

	usleep(LATE_MICROSECONDS);
	check(!ibv_post_recv(e->qp, &wr, &bad), "ibv_post_recv");
	wait_for_completion(e);
	printf("received: %s\n", e->buf);
	linger();
}

static void client(struct end *e)
{
	strcpy(e->buf, "Are you there?");
	struct ibv_sge data = slice(e, 0, strlen(e->buf) + 1);
	struct ibv_send_wr *bad, wr = {
		.wr_id = 2, .sg_list = &data, .num_sge = 1,
		.opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED };

	check(!ibv_post_send(e->qp, &wr, &bad), "ibv_post_send");
	wait_for_completion(e);
	puts("got through in the end");
}

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);
	e.attr.min_rnr_timer = 14; /* ask the sender to wait 1.28 ms */
	e.attr.rnr_retry = 6;      /* 7 would mean for ever */
	connect_end(&e);
	if (e.is_client)
		client(&e);
	else
		server(&e);
	return 0;
}
