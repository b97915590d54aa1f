/* A WRITE ends one byte past the peer's memory region. */
#include "requests.h"

#define OFFSET (BUFFER_SIZE - 63)

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);
	connect_end(&e);

	struct remote peer = swap_keys(&e);

	if (e.is_client) {
		peer.addr += OFFSET;
		post_request(&e, 1, IBV_WR_RDMA_WRITE, slice(&e, 0, 64), peer);
		show_completion(&e);
	}
	linger();
	return 0;
}
