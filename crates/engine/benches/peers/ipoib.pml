/* The IPoIB race of static/lessons/ipoib-cm-race for SPIN, as in the scenario "two-fills": the peers connect at
 * once, a worker for each fills its receive ring, and napi reposts the slots in which packets arrive.
 *
 * In an empty folder:
 *     spin -a ipoib.pml && gcc -O2 -DSAFETY -o pan pan.c && ./pan
 * It prints "errors: 0". With `spin -DSHARED -a` it is the original driver, and prints "errors: 1".
 * `spin -DPEERS=3 -DRING=8 -a` scales it. Compile with -DNOREDUCE to try every order, as Check does.
 *
 * A step is what Check makes one: a shared access, or a call into the stack. The network runs to rest after each.
 * The model has only what the race touches, so it has no C memory, QP, packet or connection manager.
 */
#ifndef PEERS
#define PEERS 2
#endif
#ifndef RING
#define RING 2
#endif

#define FIRST_WORKER 1
#define NAPI PEERS
#define SLOT(peer, id) slots[(peer) * RING + (id)]

/* An address says whom a buffer was made for, and its serial number. */
typedef Request { byte id; short head; short page }

#ifdef SHARED
Request shared;
#define WR shared
#else
Request on_stack[PEERS + 1];
#define WR on_stack[me]
#endif

short slots[PEERS * RING];
short made[PEERS];
chan receives[PEERS] = [RING] of { byte, short };
chan completions = [PEERS * RING] of { byte, byte, short };
bool accepted[PEERS];
byte unsent[PEERS];
short missing;

/* On the first worker's CPU, napi interrupts it, but not inside a post. */
bool same_cpu, napi_working, masked;

/* The adapter writes each waiting packet to the oldest receive, and reports that receive's id. */
inline carry(peer) {
    do
    :: accepted[peer] && unsent[peer] > 0 && nempty(receives[peer]) ->
        receives[peer] ? copied, address;
        completions ! peer, copied, address;
        unsent[peer]--
    :: !accepted[peer] || unsent[peer] == 0 || empty(receives[peer]) -> break
    od;
    copied = 0;
    address = 0
}

inline alloc_rx_skb(peer, slot) {
    d_step { made[peer]++; SLOT(peer, slot) = made[peer] * PEERS + peer }
}

inline post_receive(peer, slot) {
#ifdef SHARED
    WR.id = slot;
    WR.head = SLOT(peer, slot);
    WR.page = SLOT(peer, slot);
#else
    d_step { WR.id = slot; WR.head = SLOT(peer, slot); WR.page = SLOT(peer, slot) }
#endif
    /* ib_post_recv copies the id, and then the addresses. */
    d_step { copied = WR.id; masked = masked || me == 0 }
    atomic {
        d_step {
            assert(WR.head == WR.page && WR.head == SLOT(peer, copied));
            receives[peer] ! copied, WR.head;
            masked = masked && me != 0;
#ifndef SHARED
            WR.id = 0; WR.head = 0; WR.page = 0
#endif
        }
        d_step { carry(peer); skip }
    }
}

proctype worker(byte me) provided (_pid != FIRST_WORKER || !same_cpu || !napi_working) {
    byte next, copied;
    short address;
    do
    :: next < RING -> alloc_rx_skb(me, next); post_receive(me, next); next++
    :: else -> break
    od;
    atomic { accepted[me] = true; d_step { carry(me); next = 0 } }
}

proctype napi() {
    byte me = NAPI, from, used, copied;
    short address;
end:
    do
    :: d_step {
            nempty(completions) && !(same_cpu && masked);
            completions ? from, used, address;
            napi_working = true;
            assert(address == SLOT(from, used))
        }
        alloc_rx_skb(from, used);
        d_step { missing--; address = 0 } /* netif_receive_skb */
        post_receive(from, used);
        d_step { napi_working = len(completions) > 0; from = 0; used = 0 }
    od
}

/* Each peer sends one packet. When all is quiet, each in turn uses its whole ring. */
init {
    byte sender, copied;
    short address;
    atomic {
        if :: same_cpu = true :: same_cpu = false fi;
        for (sender : 0 .. PEERS - 1) { unsent[sender] = 1; missing++; run worker(sender) }
        run napi()
    }
    for (sender : 0 .. PEERS - 1) {
        timeout;
        d_step { unsent[sender] = RING; missing = missing + RING; carry(sender); skip }
    }
    timeout;
    assert(missing == 0)
}
