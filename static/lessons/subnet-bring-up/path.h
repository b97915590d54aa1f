#include <infiniband/umad.h>
#include <lab/harness.h>
#include <stdio.h>

/* Some fields of a path record, decoded. */
struct path {
    int source_lid, destination_lid, mtu_bytes, gbit_per_second;
};

/* Sends the SA one query, and waits for its answer. */
struct path ask_sa(int source_lid, int destination_lid);

void print_path(void);
