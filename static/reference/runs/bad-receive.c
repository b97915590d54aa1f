/* A good SEND meets a receive that the adapter cannot fill. */
#include "requests.h"

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);
	connect_end(&e);
	if (e.is_client) {
		post_send(&e, 1, slice(&e, 0, 64));
		show_completion(&e);
	} else {
		struct ibv_sge room = slice(&e, 0, 64);

		room.lkey = 0xbad;
		post_receive(&e, 2, room);
		show_completion(&e);
	}
	linger();
	return 0;
}
