#include "path.h"

/* This time admin has LID 1, and the server LID 2. */
void print_path(void)
{
    struct path path = ask_sa(2, 1);

    printf("LID %d to LID %d: MTU %d, %d Gbit/s\n",
           path.source_lid, path.destination_lid,
           path.mtu_bytes, path.gbit_per_second);
}
