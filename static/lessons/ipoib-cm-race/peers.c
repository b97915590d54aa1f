/* What alpha's peers do. Each scenario defines STORY as one of the
 * functions below, and AUDIT if a wrong post is to stop the run. */
#include <lab/harness.h>
#include "ipoib.h"

#ifndef AUDIT
#define AUDIT false
#endif

/* Long enough to reach a buffer's second piece. */
#define BYTES 5000

static void bring_up(u32 workers, bool has_srq)
{
    struct lab_ipoib driver = {
        set_up, fill_ring, handle_packet,
        .workers = workers, /* on CPUs 0, 1, ... */
        .napi_cpu = lab_input("napi") ? workers : 0,
        .has_srq = has_srq,
        .audits_posts = AUDIT,
    };
    lab_ipoib_up(&driver);
}

static void talk(const char *peer, u32 packets)
{
    lab_ipoib_send(peer, packets, BYTES);
    lab_settle();
}

static void resolve(const char *peer)
{
    lab_ipoib_resolve(peer);
    lab_settle();
}

/* Both peers send at once, and then each uses its whole ring. If a
 * packet is missing by then, they go on, to see what becomes of it. */
static void race(void)
{
    lab_ipoib_send("beta", 1, BYTES);
    talk("gamma", 1);
    for (int round = 0; round < 2; round++) {
        talk("gamma", RING_SIZE);
        talk("beta", RING_SIZE);
        if (!lab_ipoib_missing("beta") && !lab_ipoib_missing("gamma"))
            break;
    }
}

void one_peer(void)
{
    bring_up(1, false);
    lab_begin();
    talk("beta", 1);
}

static void join(bool has_srq)
{
    bring_up(1, has_srq);
    talk("beta", 1);
    resolve("gamma");
    lab_begin();
    race();
}

void gamma_joins(void) { join(false); }
void gamma_joins_an_srq(void) { join(true); }

void both_join(void)
{
    bring_up(2, false);
    resolve("beta");
    resolve("gamma");
    lab_begin();
    race();
}

void gamma_goes_stale(void)
{
    bring_up(1, false);
    talk("beta", 1);
    talk("gamma", 1);
    lab_ipoib_idle(400);
    talk("beta", RING_SIZE);
    lab_begin();
    lab_ipoib_idle(400);
    race();
}

static void judge(const char *peer)
{
    u32 missing = lab_ipoib_missing(peer);
    lab_require(!missing, "%u of the packets from %s never reached "
                "the IP stack whole", missing, peer);
}

int main(void)
{
    STORY();
    judge("beta");
    judge("gamma");
    lab_done();
    return 0;
}
