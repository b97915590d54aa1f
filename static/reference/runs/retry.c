/* The client connects to its own QP number instead of the server's. */
#include "requests.h"

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);
	if (e.is_client)
		e.attr.dest_qp_num = e.qp->qp_num;
	connect_end(&e);
	if (e.is_client) {
		post_send(&e, 1, slice(&e, 0, 64));
		show_completion(&e);
	} else {
		post_receive(&e, 2, slice(&e, 0, 64));
	}
	linger();
	return 0;
}
