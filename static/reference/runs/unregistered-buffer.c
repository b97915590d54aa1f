/* A SEND names memory that its lkey does not cover. */
#include "requests.h"

int main(int argc, char **argv)
{
	struct end e;

	open_end(&e, argc, argv);
	connect_end(&e);
	if (e.is_client) {
		static char elsewhere[64] = "never registered";
		struct ibv_sge data = slice(&e, 0, 64);

		data.addr = (uintptr_t)elsewhere;
		post_send(&e, 1, data);
		show_completion(&e);
	} else {
		post_receive(&e, 2, slice(&e, 0, 64));
	}
	linger();
	return 0;
}
