/* A WRITE with immediate data presents a key that no region has. */
#include "requests.h"

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);
	connect_end(&e);

	struct remote peer = swap_keys(&e);
	char go = 0; /* says that the receive is posted */

	if (e.is_client) {
		check(read(e.socket, &go, 1) == 1, "read");
		peer.rkey = 0xbad;
		post_request(&e, 1, IBV_WR_RDMA_WRITE_WITH_IMM,
			slice(&e, 0, 64), peer);
		show_completion(&e);
	} else {
		post_receive(&e, 2, slice(&e, 0, 64));
		check(write(e.socket, &go, 1) == 1, "write");
		show_completion(&e);
	}
	linger();
	return 0;
}
