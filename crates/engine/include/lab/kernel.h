/* The part of the Linux kernel's API that a lesson's driver code may use. */
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

/* A lock of all zeros is free. */
typedef struct { u32 owner; } spinlock_t;
struct mutex { u32 owner; };

#define DEFINE_SPINLOCK(name) spinlock_t name
#define DEFINE_MUTEX(name) struct mutex name
#define spin_lock_init(lock) ((void)((lock)->owner = 0))
#define mutex_init(lock) ((void)((lock)->owner = 0))
#define spin_lock_irqsave(lock, flags) ((flags) = 0, spin_lock_irq(lock))
#define spin_unlock_irqrestore(lock, flags) ((void)(flags), spin_unlock_irq(lock))
#define local_irq_save(flags) ((flags) = 0, local_irq_disable())
#define local_irq_restore(flags) ((void)(flags), local_irq_enable())

#define NR_CPUS 8
#define in_interrupt() in_softirq()

typedef enum { GFP_ATOMIC, GFP_KERNEL } gfp_t;

#define __may_wait(flags) ((flags) == GFP_KERNEL ? might_sleep() : (void)0)
#define kmalloc(size, flags) (__may_wait(flags), malloc(size))
#define kzalloc(size, flags) (__may_wait(flags), calloc(1, size))
#define kcalloc(count, size, flags) (__may_wait(flags), calloc(count, size))
#define kfree(block) free((void *)(block))

#define msleep(milliseconds) (might_sleep(), (void)usleep(1000 * (milliseconds)))
#define udelay(microseconds) ((void)usleep(microseconds))
#define printk printf
#define BUG_ON(condition) ((condition) ? abort() : (void)0)
#define likely(condition) (!!(condition))
#define unlikely(condition) (!!(condition))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* The lab's memory is sequentially consistent, so a barrier has nothing to do. */
#define barrier() ((void)0)
#define smp_mb() ((void)0)
#define smp_rmb() ((void)0)
#define smp_wmb() ((void)0)
#define cpu_relax() ((void)0)
#define xchg(pointer, value) __atomic_exchange_n(pointer, value, __ATOMIC_SEQ_CST)
#define cmpxchg(pointer, old, value) __sync_val_compare_and_swap(pointer, old, value)
