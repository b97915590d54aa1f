/* The two QPs disagree about the MTU, and a READ finds out. */
#include "requests.h"

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);
	e.attr.path_mtu = e.is_client ? IBV_MTU_1024 : IBV_MTU_512;
	connect_end(&e);

	struct remote peer = swap_keys(&e);

	if (e.is_client) {
		post_request(&e, 1, IBV_WR_RDMA_READ, slice(&e, 0, 2048), peer);
		show_completion(&e);
	}
	linger();
	return 0;
}
