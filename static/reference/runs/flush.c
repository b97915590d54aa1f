/* The first of three SENDs fails, and the QP gives back the rest. */
#include "requests.h"

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);
	connect_end(&e);
	if (e.is_client) {
		struct ibv_sge good = slice(&e, 0, 64), first = good;

		first.lkey = 0xbad;
		post_send(&e, 1, first);
		post_send(&e, 2, good);
		post_send(&e, 3, good);
		for (int i = 0; i < 3; i++)
			show_completion(&e);
	} else {
		for (int i = 0; i < 3; i++)
			post_receive(&e, 4 + i, slice(&e, 64 * i, 64));
	}
	linger();
	return 0;
}
