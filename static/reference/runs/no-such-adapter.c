/* libibumad is asked about an adapter by a name that none has. */
#include <infiniband/umad.h>
#include "outcome.h"

int main(void)
{
	umad_port_t port;

	/* This library returns the errno, negated. */
	show_result("umad_get_port", -umad_get_port("mlx4_0", 1, &port));
	return 0;
}
