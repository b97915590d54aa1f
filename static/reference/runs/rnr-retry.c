/* The server posts its receive later than the client will wait. */
#include "requests.h"

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);
	e.attr.min_rnr_timer = 14; /* ask the sender to wait 1.28 ms */
	e.attr.rnr_retry = 2;      /* 7 would mean for ever */
	connect_end(&e);
	if (e.is_client) {
		post_send(&e, 1, slice(&e, 0, 64));
		show_completion(&e);
	} else {
		usleep(10000);
		post_receive(&e, 2, slice(&e, 0, 64));
	}
	linger();
	return 0;
}
