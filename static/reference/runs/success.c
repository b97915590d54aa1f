/* A SEND finds a receive that is large enough. */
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
		post_receive(&e, 2, slice(&e, 0, 64));
		show_completion(&e);
	}
	linger();
	return 0;
}
