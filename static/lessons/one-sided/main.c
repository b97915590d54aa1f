/* The client READs a page of the server's, or WRITEs a new one. */
#include "pages.h"

enum { SERVER, CLIENT };

char slots[SLOTS][PAGE], copy[PAGE];
static struct pair end;

#ifdef READING
static void run_client(int slot)
{
    fetch(&end, slot);
    judge_copy(slot);
    lab_done();
}

/* The server has no part in it. */
static void run_server(int slot) {}
#else
static void run_client(int slot)
{
    memset(copy, 'N', PAGE);
    store(&end, slot);
}

static void run_server(int slot)
{
    int reported = await_page(&end);
    judge_page(slot, reported);
    lab_done();
}
#endif

int main(void)
{
    int slot = lab_input("slot");
    bool is_server = lab_host() == SERVER;

    open_end(&end, is_server);
    lab_begin();
    if (is_server)
        run_server(slot);
    else
        run_client(slot);
    close_end(&end);
    return 0;
}
