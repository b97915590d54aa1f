/* Unsignaled requests keep their slots, even after they are done. */
#include "outcome.h"
#include "requests.h"

#define FLAGS 0

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);
	connect_end(&e);

	struct remote peer = swap_keys(&e);

	if (e.is_client) {
		struct ibv_sge data = slice(&e, 0, 64);
		struct ibv_send_wr *bad, wr = { .sg_list = &data, .num_sge = 1,
			.opcode = IBV_WR_RDMA_WRITE, .send_flags = FLAGS,
			.wr.rdma = { peer.addr, peer.rkey } };
		struct ibv_wc wc;

		for (wr.wr_id = 1; wr.wr_id <= 5; wr.wr_id++) {
			show_result("ibv_post_send", ibv_post_send(e.qp, &wr, &bad));
			usleep(1000);
			ibv_poll_cq(e.cq, 1, &wc);
		}
	}
	linger();
	return 0;
}
