/*
 * The map of regions in doubt: marks, sweeps, crashes, resyncs and catch-ups, for one region of one block.
 *
 * membership.pml shows that only the newest engine can write, and that the log learns every drop that all remaining
 * members have stored. So here one engine runs at a time. A block's value is the number of the write that made it.
 * A sweep clears even while a replica is away, since that may cost a full copy but must not cost data.
 */
#include "sets.h"

#define REPLICAS (3) /* Not a bound: the vote and the promises are written out for three. */

/* Bounds. LOSSES are of records. */
#ifndef ENGINES
#define ENGINES 2
#endif
#ifndef WRITES
#define WRITES 1
#endif
#ifndef CRASHES
#define CRASHES 1
#endif
#ifndef LOSSES
#define LOSSES 1
#endif
#ifndef COPIES
#define COPIES 1
#endif

/* Guards */
#define MARK_BEFORE_WRITE 1        /* The mark is in all members' records before the write is sent. */
#define SWEEP_SKIPS_WRITES 2       /* A sweep takes no region that has a write in flight. */
#define FLUSH_BEFORE_CLEAR 3       /* A sweep flushes all members. */
#define WRITE_CANCELS_CLEAR 4      /* A sweep leaves a region that was written after it began. */
#define NO_CLEAR_AFTER_DROP 5      /* Nothing is cleared in an epoch with a drop. */
#define NO_CLEAR_BEFORE_RESYNC 6   /* Nothing is cleared while members may differ. */
#define NO_CLEAR_IN_CATCH_UP 7     /* Nothing is cleared while a catch-up reads the map. */
#define NO_RECORD_MARKS_ALL 8      /* With no valid record, everything is marked. */
#define STORE_AT_START 9           /* A new engine stores the record that it took on all members. */
#define RESYNC 10                  /* After an unclean stop, marked regions are compared and mended. */
#define CLEAN_AFTER_RESYNC 11      /* A stop is clean only if the resync had finished. */
#define RESTARTED_LEAVES 12        /* Under the same client, a replica that may have lost writes leaves the set. */
#define COVERS_FROM 13             /* A replica that missed a clearing is copied in full. */
#define EPOCH_IN_SEQUENCE 14       /* Sequences are compared by epoch first. */
#define TARGET_HAS_RECORD 15       /* A replica without a valid record is copied in full. */
#define COPY_LOCKS 16              /* A copy and a write of one region exclude each other. */
#define TARGET_GETS_WRITES 17      /* A copy's target receives new writes. */
#define FLUSH_AT_SPLICE 18         /* A splice flushes the target. */
#define RECORD_AT_SPLICE 19        /* A splice stores the record on the newcomer. */

/* Replicas. A sequence is 32 * epoch + a count, and 0 in a lost record. */
byte cache[REPLICAS], disk[REPLICAS];
byte recordSequence[REPLICAS], recordCoversFrom[REPLICAS];
byte recordMarks; /* whose record has the mark */
byte restarted;   /* whose server has crashed since the engine started; the engine's connections to them are broken */

/* The log */
byte epoch;
byte inSync = FIRST(REPLICAS);
bool clean = true;

/* The engine */
mtype = { Idle, Marking, Sending, Flushed, Storing, Planned, Read, Copied };
bool running;
byte members, drops;
bool marked;
byte sequence, coversFrom;
byte unstored;    /* members that lack the newest record */
bool mayDiffer;
mtype write = Idle;
byte unwritten;   /* who has yet to complete the write in flight */
mtype sweep = Idle;
mtype copy = Idle;
byte target, copied;
bool inFull;

/* The client */
byte written, acknowledged, flushed;

byte crashes, losses, copies;
byte i, j; /* 0 between steps */

#define TARGET (copy != Idle -> ONE(target) : 0)
#define REACHABLE(set) (((set) & restarted) == 0)

inline newRecord() {
  sequence++;
  unstored = members
}

inline store(r) {
  recordSequence[r] = sequence;
  recordCoversFrom[r] = coversFrom;
  recordMarks = (marked -> recordMarks | ONE(r) : WITHOUT(recordMarks, ONE(r)));
  unstored = WITHOUT(unstored, ONE(r))
}

inline flush(set) {
  EACH(i) {
    disk[i] = (HAS(set, i) -> cache[i] : disk[i])
  }
  i = 0
}

/* Leaves in j the value that two members have, or else the first member's. */
inline vote() {
  j = cache[(HAS(members, 0) -> 0 : (HAS(members, 1) -> 1 : 2))];
  j = (members == 7 && cache[1] == cache[2] -> cache[1] : j)
}

inline endCopy() {
  copy = Idle;
  target = 0;
  copied = 0;
  inFull = false
}

inline stop() {
  running = false;
  members = 0;
  drops = 0;
  marked = false;
  sequence = 0;
  coversFrom = 0;
  unstored = 0;
  mayDiffer = false;
  write = Idle;
  unwritten = 0;
  sweep = Idle;
  endCopy()
}

inline start() {
  epoch++;
  running = true;
  members = inSync;
  restarted = 0;
  marked = KEPT(NO_RECORD_MARKS_ALL);
  EACH(i) {
    if
    :: HAS(members, i) && recordSequence[i] > sequence ->
       sequence = recordSequence[i];
       coversFrom = recordCoversFrom[i];
       marked = HAS(recordMarks, i)
    :: else
    fi
  }
  i = 0;
  sequence = (KEPT(EPOCH_IN_SEQUENCE) -> 32 * epoch : sequence + 1);
  unstored = (KEPT(STORE_AT_START) -> members : 0);
  if
  :: clean && inSync == FIRST(REPLICAS) -> marked = false;
     coversFrom = sequence
  :: else
  fi;
  mayDiffer = !clean && marked && KEPT(RESYNC);
  clean = false
}

proctype Log() {
end:
  do
  :: d_step { /* a new attachment, whose client expects only what was flushed */
       !running && epoch < ENGINES -> acknowledged = flushed;
       start()
     }
  :: d_step { /* a new engine for the same client, whose next flush covers the old engine's writes */
       !running && epoch < ENGINES && acknowledged > flushed && GUARD(RESTARTED_LEAVES, REACHABLE(inSync)) -> start()
     }
  :: d_step { /* an unclean stop, after which the log learns of the drops */
       running -> inSync = members;
       stop()
     }
  :: d_step { /* an unclean stop, after which no witness has the drops */
       running && drops != 0 && unstored != 0 -> inSync = members | drops;
       stop()
     }
  :: d_step { /* a clean stop */
       running && write == Idle && REACHABLE(members) && GUARD(CLEAN_AFTER_RESYNC, !mayDiffer) -> flush(members);
       inSync = members;
       clean = true;
       stop()
     }
  od
}

proctype Client() {
end:
  do
  :: d_step { /* a write arrives */
       running && write == Idle && written < WRITES && GUARD(COPY_LOCKS, copy != Read) ->
       write = Marking;
       sweep = (KEPT(WRITE_CANCELS_CLEAR) -> Idle : sweep);
       if
       :: !marked -> marked = true;
          newRecord()
       :: else
       fi
     }
  :: d_step { /* it is sent */
       write == Marking && GUARD(MARK_BEFORE_WRITE, unstored == 0) -> write = Sending;
       written++;
       unwritten = members | (KEPT(TARGET_GETS_WRITES) -> TARGET : 0)
     }
  :: d_step { /* it is acknowledged */
       write == Sending && unwritten == 0 && (drops == 0 || unstored == 0) -> write = Idle;
       acknowledged = written
     }
  :: d_step { /* a flush */
       running && acknowledged > flushed && REACHABLE(members) && (drops == 0 || unstored == 0) -> flush(members);
       flushed = acknowledged
     }
  od
}

proctype Sweep() {
end:
  do
  :: d_step {
       running && sweep == Idle && marked && GUARD(SWEEP_SKIPS_WRITES, write == Idle) &&
         GUARD(NO_CLEAR_BEFORE_RESYNC, !mayDiffer) && REACHABLE(members) ->
       flush(members * KEPT(FLUSH_BEFORE_CLEAR));
       sweep = Flushed
     }
  :: d_step { /* a replica that has this record has had the flush */
       sweep == Flushed && GUARD(NO_CLEAR_AFTER_DROP, drops == 0) -> sweep = Storing;
       newRecord()
     }
  :: d_step {
       sweep == Storing && unstored == 0 &&
         GUARD(NO_CLEAR_AFTER_DROP, drops == 0) && GUARD(NO_CLEAR_IN_CATCH_UP, copy == Idle || inFull) ->
       sweep = Idle;
       marked = false;
       coversFrom = sequence;
       newRecord()
     }
  :: d_step { /* the resync */
       mayDiffer && write != Sending && REACHABLE(members) -> vote();
       EACH(i) {
         cache[i] = (HAS(members, i) && marked -> j : cache[i])
       }
       i = 0;
       j = 0;
       mayDiffer = false
     }
  od
}

proctype Copy() {
end:
  do
  :: d_step {
       copy == Planned && !inFull && !marked -> copy = Copied
     }
  :: d_step {
       copy == Planned && (inFull || marked) && GUARD(COPY_LOCKS, write == Idle) && REACHABLE(members) -> vote();
       copied = j;
       j = 0;
       copy = Read
     }
  :: d_step {
       copy == Read && REACHABLE(TARGET) -> cache[target] = copied;
       copied = 0;
       copy = Copied
     }
  :: d_step { /* the splice */
       copy == Copied && drops == 0 && REACHABLE(TARGET) ->
       flush(ONE(target) * KEPT(FLUSH_AT_SPLICE));
       if
       :: KEPT(RECORD_AT_SPLICE) -> store(target)
       :: else
       fi;
       members = members | TARGET;
       sweep = Idle;
       endCopy()
     }
  :: d_step { /* an interruption */
       copy != Idle -> unwritten = WITHOUT(unwritten, TARGET);
       endCopy()
     }
  od
}

proctype Replica(byte r) {
end:
  do
  :: d_step {
       HAS(unwritten, r) && REACHABLE(ONE(r)) -> cache[r] = written;
       unwritten = WITHOUT(unwritten, ONE(r))
     }
  :: d_step {
       HAS(unstored, r) && REACHABLE(ONE(r)) -> store(r)
     }
  :: d_step { /* its node crashes, and loses what was not flushed */
       crashes < CRASHES && cache[r] != disk[r] -> crashes++;
       cache[r] = disk[r];
       restarted = restarted | ONE(r)
     }
  :: d_step { /* its record is lost */
       losses < LOSSES && !running && recordSequence[r] > 0 -> losses++;
       recordSequence[r] = 0;
       recordCoversFrom[r] = 0;
       recordMarks = WITHOUT(recordMarks, ONE(r))
     }
  :: d_step { /* the engine drops it */
       HAS(members, r) && COUNT(members) >= 3 -> members = WITHOUT(members, ONE(r));
       drops = drops | ONE(r);
       unwritten = WITHOUT(unwritten, ONE(r));
       newRecord()
     }
  :: d_step { /* the log drops it, or never heard that it had joined */
       !running && HAS(inSync, r) && inSync != ONE(r) -> inSync = WITHOUT(inSync, ONE(r))
     }
  :: d_step { /* a catch-up or a rebuild begins */
       running && copy == Idle && copies < COPIES && !HAS(members | drops, r) -> copies++;
       copy = Planned;
       target = r;
       inFull = (recordSequence[r] == 0 -> KEPT(TARGET_HAS_RECORD) : KEPT(COVERS_FROM) && recordSequence[r] < coversFrom)
     }
  od
}

#define COUNTED (running -> members : inSync)
#define HOLDS(r) (!HAS(COUNTED, r) || disk[r] >= flushed)
#define P1 (HOLDS(0) && HOLDS(1) && HOLDS(2))

#define SAME(a, b) (!HAS(members, a) || !HAS(members, b) || cache[a] == cache[b])
#define P10 (mayDiffer || write == Sending || !REACHABLE(members) || SAME(0, 1) && SAME(0, 2) && SAME(1, 2))

init {
  atomic {
    run Log();
    run Client();
    run Sweep();
    run Copy();
    EACH(i) {
      recordSequence[i] = 1;
      run Replica(i)
    }
    i = 0
  }
end:
  atomic { !(P1 && P10) -> assert(P1); assert(P10) }
}
