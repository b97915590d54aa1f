/* `struct pair` holds one host's objects: context, pd, cq, mr and qp. */
#include <lab/pair.h>

extern char buffer[32];

void open_end(struct pair *p);
struct ibv_wc serve(struct pair *p);
struct ibv_wc greet(struct pair *p);
