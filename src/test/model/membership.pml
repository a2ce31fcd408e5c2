/*
 * Which replicas are in sync: drops under a permit, late reports, failover, and joining.
 *
 * Messages have no queues. A receiver may act on what a sender has said at any later time, again, or never, so
 * every order and report can be late, doubled or lost. A process that crashes or is cut off takes no more steps.
 * A write is flushed, and reaches its replicas in one step; map.pml has the steps in between.
 */
#include "sets.h"

/* Bounds. MEMBERS are in sync at first, and LOSSES are of records. */
#ifndef REPLICAS
#define REPLICAS 3
#endif
#ifndef MEMBERS
#define MEMBERS 3
#endif
#ifndef ENGINES
#define ENGINES 2
#endif
#ifndef COPIES
#define COPIES 1
#endif
#ifndef LOSSES
#define LOSSES 1
#endif

/* Guards */
#define FENCE 1                   /* A replica refuses an epoch below its own. */
#define MAJORITY 2                /* An engine keeps a strict majority of its permit's members. */
#define STORE_BEFORE_ACK 3        /* A drop is on all remaining members before a write is acknowledged. */
#define START_ONCE 4              /* An engine starts at most once in an epoch. */
#define CLOSE_BEFORE_START 5      /* No engine starts while a permit is open. */
#define ENOUGH_WITNESSES 6        /* It takes n - n/2 witnesses and known drops to close a permit. */
#define WITNESS_IS_FENCED 7       /* A witness has been fenced above the permit's epoch. */
#define WITNESS_HAS_RECORD 8      /* A lost record is no witness, and is not replaced by a blank one. */
#define WITNESS_IS_MEMBER 9       /* A witness is one of the permit's members. */
#define DROPS_OF_THIS_EPOCH 10    /* A record's drops count only for the permit of its own epoch. */
#define WORD_IS_FINAL 11          /* An engine's word closes a permit only if it drops no more. */
#define IGNORE_LATE_DROPS 12      /* A drop that is reported after its permit closed is ignored. */
#define PUT_BACK 13               /* If the engine dropped all that the log kept, the other members return. */
#define KEEP_MEMBERS 14           /* No member of an open permit is deleted. */
#define SEAT_AT_ORDER 15          /* The log counts a newcomer's seat from the moment that it orders the splice. */
#define NO_SPLICE_AFTER_DROP 16   /* An engine that has dropped a member takes in no newcomer. */
#define REBUILD_IN_ONE_EPOCH 17   /* The answer to a splice counts only in its own epoch. */

/* Replicas */
byte fence[5];
byte recordEpoch[REPLICAS];
byte recordDrops[REPLICAS];
byte lost; /* whose record is lost */

/* The engine of epoch e is engine[e - 1]. */
typedef Engine {
  bool running;
  byte members;
  byte permit; /* the permit's members, or 0 */
  byte drops;
  byte stored; /* who has stored these drops */
  byte target; /* copied, and receiving writes */
  byte spliced;
  byte ordered; /* whose splice the log has ordered */
  bool revoked
};
Engine engine[ENGINES];

/* The log */
byte epoch = 1;
byte started; /* the epoch of the last StartEngine */
byte inSync;
byte permit; /* the open permit's members, or 0 */
byte seats;  /* those, and a newcomer whose splice has been ordered */
byte witnesses;
byte knownDrops;

/* The truth, which no step of the protocol reads: who holds every acknowledged write. */
byte complete;

byte copies, losses;

#define ME engine[e - 1]
#define UP_TO(e) ((fence[0] <= e) | (fence[1] <= e) << 1 | (fence[2] <= e) << 2 | (fence[3] <= e) << 3 | (fence[4] <= e) << 4)
#define ACCEPTING (KEPT(FENCE) -> UP_TO(e) : 31)
#define NEEDED (seats - seats / 2 - (KEPT(ENOUGH_WITNESSES) -> 0 : 1))
#define PERMIT_OVER(set) (COUNT(set) >= 3 -> (set) : 0)

inline reconfigure() {
  epoch = started + 1
}

inline applyDrops() {
  assert(WITHIN(knownDrops, engine[started - 1].drops)); /* The log records no drop that did not happen. */
  if
  :: !WITHIN(inSync, knownDrops) -> inSync = WITHOUT(inSync, knownDrops)
  :: WITHIN(inSync, knownDrops) && KEPT(PUT_BACK) -> inSync = WITHOUT(permit, knownDrops)
  :: else
  fi
}

inline closePermit() {
  permit = 0;
  seats = 0;
  witnesses = 0;
  knownDrops = 0
}

inline store(r) {
  recordEpoch[r] = (ME.drops != 0 -> e : 0); /* Without drops it decides nothing, and would only add states. */
  recordDrops[r] = ME.drops;
  lost = WITHOUT(lost, ONE(r));
  ME.stored = (ME.drops != 0 -> ME.stored | ONE(r) : 0)
}

proctype Log() {
end:
  do
  :: d_step { /* a failover, a detach, or any report */
       epoch == started -> reconfigure()
     }
  :: d_step { /* StartEngine, once every member is exported */
       epoch > started && epoch <= ENGINES && (inSync & UP_TO(started)) == 0 && GUARD(CLOSE_BEFORE_START, permit == 0) ->
       closePermit();
       started = epoch;
       permit = PERMIT_OVER(inSync);
       seats = COUNT(permit);
       engine[epoch - 1].running = true;
       engine[epoch - 1].members = inSync;
       engine[epoch - 1].permit = permit
     }
  :: d_step { /* too few witnesses: the volume is faulted */
       permit != 0 && epoch > started -> inSync = WITHOUT(permit, knownDrops)
     }
  od
}

/* What happens to replica r, and what the log decides about it. */
proctype Replica(byte r) {
end:
  do
  :: d_step { /* an export or a withdrawal; after the last engine, only where it can matter */
       fence[r] < epoch && (epoch <= ENGINES || HAS(inSync | permit, r) || !KEPT(WITNESS_IS_MEMBER)) -> fence[r] = epoch
     }
  :: d_step { /* its answer, with the record */
       permit != 0 && epoch > started && GUARD(WITNESS_IS_MEMBER, HAS(permit, r)) &&
         GUARD(WITNESS_IS_FENCED, fence[r] > started) && GUARD(WITNESS_HAS_RECORD, !HAS(lost, r)) ->
       witnesses = witnesses | ONE(r);
       knownDrops = knownDrops | (GUARD(DROPS_OF_THIS_EPOCH, recordEpoch[r] == started) -> recordDrops[r] : 0);
       applyDrops();
       if
       :: COUNT((witnesses | knownDrops & permit)) >= NEEDED -> closePermit()
       :: else
       fi
     }
  :: d_step { /* the record is lost */
       losses < LOSSES -> losses++;
       lost = lost | ONE(r);
       recordEpoch[r] = 0;
       recordDrops[r] = 0
     }
  :: d_step { /* the log drops it */
       started > 0 && HAS(inSync, r) && inSync != ONE(r) -> inSync = WITHOUT(inSync, ONE(r));
       reconfigure()
     }
  od
}

proctype Serve(byte e) {
end:
  do
  :: d_step { /* a write */
       ME.running && WITHIN(ME.members, ACCEPTING) &&
         GUARD(STORE_BEFORE_ACK, ME.drops == 0 || WITHIN(ME.members, ME.stored)) ->
       assert(e == started); /* P2 */
       ME.target = ME.target & ACCEPTING;
       complete = complete & (ME.members | ME.target)
     }
  :: d_step { /* it is stopped or revoked, and its word closes the permit */
       permit != 0 && e == started && epoch > e ->
       ME.revoked = KEPT(WORD_IS_FINAL);
       knownDrops = knownDrops | ME.drops;
       applyDrops();
       closePermit()
     }
  :: d_step { /* it crashes, and starts afresh when StartEngine arrives again */
       !KEPT(START_ONCE) && ME.running && ME.spliced == 0 -> ME.members = ME.members | ME.drops;
       ME.drops = 0;
       ME.stored = 0
     }
  od
}

/* What passes between the engine of epoch e and replica r, and what the log hears of it. */
proctype Link(byte e; byte r) {
end:
  do
  :: d_step { /* the engine drops it */
       ME.running && ME.permit != 0 && !ME.revoked && HAS(ME.members, r) && ME.members != ONE(r) &&
         GUARD(MAJORITY, 2 * COUNT(WITHOUT(ME.members, ONE(r)) & ME.permit) > COUNT(ME.permit)) ->
       ME.members = WITHOUT(ME.members, ONE(r));
       ME.drops = ME.drops | ONE(r);
       ME.stored = 0
     }
  :: d_step { /* the engine stores its record there */
       ME.running && HAS(ME.members, r) && HAS(ACCEPTING, r) -> store(r)
     }
  :: d_step { /* the report of the drop arrives */
       HAS(ME.drops, r) && GUARD(IGNORE_LATE_DROPS, permit != 0 && e == started) ->
       knownDrops = knownDrops | ONE(r);
       applyDrops();
       reconfigure()
     }
  :: d_step { /* a rebuild or a catch-up copies to it; unused replicas are alike, so they go in order */
       ME.running && copies < COPIES && ME.target == 0 && fence[r] == e && !HAS(ME.members | ME.drops, r) &&
         (ME.members & ACCEPTING) != 0 && (e > 1 || r == COUNT(ME.members | ME.drops)) ->
       copies++;
       ME.target = ONE(r);
       complete = (WITHIN(ME.members & ACCEPTING, complete) -> complete | ONE(r) : WITHOUT(complete, ONE(r)))
     }
  :: d_step { /* the log orders the splice */
       ME.target == ONE(r) && !HAS(ME.ordered, r) && e == epoch && ME.spliced == (ME.spliced & inSync) ->
       ME.ordered = ME.ordered | ONE(r);
       if
       :: KEPT(SEAT_AT_ORDER) && COUNT(inSync) >= 2 -> permit = inSync;
          seats = COUNT(inSync) + 1
       :: else
       fi
     }
  :: d_step { /* the order arrives, perhaps while the report of a drop is in flight */
       ME.running && ME.target == ONE(r) && HAS(ME.ordered, r) && GUARD(NO_SPLICE_AFTER_DROP, ME.drops == 0) ->
       ME.target = 0;
       ME.members = ME.members | ONE(r);
       ME.spliced = ME.spliced | ONE(r);
       ME.permit = PERMIT_OVER(ME.members)
     }
  :: d_step { /* its answer arrives */
       HAS(ME.spliced, r) && !HAS(inSync, r) && GUARD(REBUILD_IN_ONE_EPOCH, e == epoch) ->
       inSync = inSync | ONE(r);
       permit = PERMIT_OVER(inSync);
       seats = COUNT(permit)
     }
  od
}

/* While a permit is open, the engine may know of drops that the log has yet to learn. */
#define COUNTED (permit != 0 -> WITHOUT(inSync, engine[started - 1].drops) : inSync)
#define P1 (inSync != 0 && WITHIN(COUNTED, complete))

/* The log may delete any other replica at any time. */
#define UNDELETABLE (KEPT(KEEP_MEMBERS) -> inSync | permit : inSync)
#define P4 ((UNDELETABLE & complete) != 0)

init {
  byte e, r;
  atomic {
    inSync = FIRST(MEMBERS);
    complete = inSync;
    run Log();
    EACH(r) {
      fence[r] = 1;
      run Replica(r)
    }
    for (e : 1 .. ENGINES) {
      run Serve(e);
      EACH(r) {
        run Link(e, r)
      }
    }
  }
end:
  atomic { !(P1 && P4) -> assert(P1); assert(P4) }
}
