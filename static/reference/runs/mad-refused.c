/* Two requests that wait at once may not have the same TID. */
#include "outcome.h"
#include "smp.h"

int main(void)
{
	int port = umad_open_port(NULL, 0);
	int agent = umad_register(port, CLASS_LID_ROUTED, 1, 0, NULL);
	void *request = new_smp(99, METHOD_GET, NODE_INFO);

	for (int i = 0; i < 2; i++) {
		int result = umad_send(port, agent, request, MAD_SIZE, 100, 0);
		int reason = errno;

		show_result("umad_send", -result);
		if (result)
			show_result("the kernel's reason", reason);
	}
	return 0;
}
