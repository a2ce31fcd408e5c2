/* A set of replicas is a byte, with one bit for each of at most five. */
#define ONE(r) (1 << (r))
#define FIRST(n) (ONE(n) - 1)
#define HAS(set, r) (((set) & ONE(r)) != 0)
#define WITHOUT(set, others) ((set) & (31 ^ (others)))
#define WITHIN(set, others) (WITHOUT(set, others) == 0)
#define COUNT(set) (((set) & 1) + ((set) >> 1 & 1) + ((set) >> 2 & 1) + ((set) >> 3 & 1) + ((set) >> 4 & 1))
#define EACH(r) for (r : 0 .. REPLICAS - 1)

#if defined(REPLICAS) && REPLICAS > 5
#error A set holds at most five replicas.
#endif

/* -DCUT=NAME takes out the guard NAME. Each model numbers its guards from 1. */
#ifndef CUT
#define CUT 0
#endif
#define KEPT(guard) (CUT != guard)
#define GUARD(guard, condition) (CUT == guard || (condition))
