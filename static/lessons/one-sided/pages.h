#include <lab/pair.h>

enum { PAGE = 600, SLOTS = 2 };

/* The server's region. The client has its address and its rkey. */
extern char slots[SLOTS][PAGE];
/* The client's region. */
extern char copy[PAGE];

void fetch(struct pair *p, int slot);
void store(struct pair *p, int slot);
int await_page(struct pair *p);

void open_end(struct pair *p, bool is_server);
void close_end(struct pair *p);
void judge_copy(int slot);
void judge_page(int written, int reported);
